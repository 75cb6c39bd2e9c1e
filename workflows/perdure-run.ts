import {
  ActivityFailure,
  allHandlersFinished,
  CancellationScope,
  condition,
  upsertMemo,
  workflowInfo,
} from '@temporalio/workflow';
import { noUsage } from '../contracts/run';
import type { RunInput, RunOutput } from '../contracts/state';
import { clip } from '../contracts/text';
import { close, conclude, toEnding } from './conclude';
import { setPhase } from './display';
import { Inbox } from './inbox';
import { loop } from './loop';
import { openRun } from './open-run';
import { serveQueries } from './queries';
import { rollOver } from './rollover';
import type { Run } from './run';

/** One execution of a run. */
export async function perdureRun(given: RunInput): Promise<RunOutput> {
  const input = Object(given) as RunInput;
  const life = CancellationScope.current();
  const inbox = new Inbox(life);
  const view: { run?: Run; unopened?: RunOutput } = {};
  serveQueries(view);

  let run: Run;
  try {
    // State on its way in must arrive whole, or a later follow-up would lose it.
    run = await CancellationScope.nonCancellable(() => openRun(input, inbox, life));
  } catch (error) {
    const { status, reason } = toEnding(error);
    view.unopened = { id: workflowInfo().workflowId, status, text: '', reason, turns: 0, usage: noUsage() };
    upsertMemo({ agent: clip(String(input.agent), 128), status });
    // With no plan, it is not known whether payloads are encrypted. An activity's failure has allowed for that.
    return close(view.unopened, error instanceof ActivityFailure ? error.cause?.message : undefined);
  }
  view.run = run;
  setPhase(run, 'running');

  const ending = await loop(run).catch(toEnding);
  return CancellationScope.nonCancellable(async () => {
    await condition(allHandlersFinished);
    // A new execution would not know of a cancel that this one was sent.
    const end = ending ?? (run.cancelled ? toEnding() : undefined);
    const result = end && (await conclude(run, end));
    // Temporal does not let an execution close over a signal that it has not seen, so no message slips through here.
    if (!result || inbox.revives(result.status)) return rollOver(run);
    setPhase(run, result.status);
    run.record({ type: 'end', status: result.status, reason: result.reason });
    run.close();
    return close(result, run.plan.features.encrypted ? undefined : result.reason);
  });
}
