import {
  ActivityFailure,
  allHandlersFinished,
  CancellationScope,
  condition,
  upsertMemo,
  workflowInfo,
} from '@temporalio/workflow';
import { clip } from '../../contracts/rules/text';
import { noUsage, type RunStatus } from '../../contracts/wire/run';
import type { RunInput, RunOutput } from '../../contracts/wire/state';
import { hasAnswered } from '../model/final-answer';
import { serveDeliveries } from '../tree/updates';
import type { Opened } from './begin';
import { close, conclude, toEnding } from './finish';
import { Inbox } from './inbox';
import { setPhase } from './listing';
import { loop } from './loop';
import { openRun } from './open';
import { serveQueries } from './queries';
import { type EndEvent, writeRecord } from './record';
import { rollOver } from './rollover';
import type { Run } from './run';

/** One execution of a run. */
export async function perdureRun(given: RunInput): Promise<RunOutput> {
  const input = Object(given) as RunInput;
  const life = CancellationScope.current();
  const inbox = new Inbox(life);
  const view: { run?: Run; unopened?: RunOutput } = {};
  serveQueries(view);
  serveDeliveries(inbox.deliveries);

  let opened: Opened;
  try {
    // State on its way in must arrive whole, or a later follow-up would lose it.
    opened = await CancellationScope.nonCancellable(() => openRun(input, inbox, life));
  } catch (error) {
    const { status, reason } = toEnding(error);
    view.unopened = { id: workflowInfo().workflowId, status, text: '', reason, turns: 0, usage: noUsage() };
    upsertMemo({ agent: clip(String(input.agent), 128), status });
    // With no plan, it is not known whether payloads are encrypted. An activity's failure has allowed for that.
    return close(view.unopened, error instanceof ActivityFailure ? error.cause?.message : undefined);
  }
  const { run, refusal } = opened;
  view.run = run;
  setPhase(run, 'running');

  const ended = earlierResult(run, input);
  if (ended) run.trace.end();
  const ending = ended ? undefined : (refusal ?? (await loop(run).catch(toEnding)));
  return CancellationScope.nonCancellable(async () => {
    await condition(allHandlersFinished);
    let result = ended;
    let last: EndEvent | undefined;
    let recorded = false;
    // Whatever arrives while the record is written can change how this execution closes.
    for (let wasGoingOn: boolean | undefined; ; ) {
      // A new execution would not know of a cancel that this one was sent.
      const end = ending ?? (run.cancelled ? toEnding() : undefined);
      result ??= end && (await conclude(run, end));
      const goesOn = !result || revives(run, result.status);
      if (result) last ??= { type: 'end', status: result.status, reason: result.reason, at: Date.now() };
      if (run.revision === 1 || goesOn === wasGoingOn) break;
      recorded = await writeRecord(run, goesOn ? undefined : last);
      wasGoingOn = goesOn;
    }
    // Temporal does not let an execution close over a signal that it has not seen, so no message slips through here.
    if (!result || !last || revives(run, result.status)) return rollOver(run);
    setPhase(run, result.status, recorded);
    run.journal.record(last, last.at);
    run.budget.stopClock();
    return close(result, run.plan.features.encrypted ? undefined : result.reason);
  });
}

/** The result of an ended run whose only news is an order that is no reason to go on. */
function earlierResult(run: Run, input: RunInput): RunOutput | undefined {
  if (run.revision === 1 || !('source' in input) || !input.ended || revives(run, input.ended.status)) return undefined;
  // A follow-up may have come and gone since the sender looked. The loop finds its answer without the model.
  if (run.turns.count !== input.ended.turns && hasAnswered(run)) return undefined;
  return { ...input.ended, turns: run.turns.count, usage: run.budget.usage };
}

function revives({ inbox, orders, revision }: Run, status: RunStatus): boolean {
  return inbox.revives(status) || (inbox.replanRevives(status) && (revision > 1 || orders.needUpgrade(revision)));
}
