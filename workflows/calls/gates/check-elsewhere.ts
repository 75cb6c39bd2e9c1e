// Checks as ordinary activities, which any worker may take and whose attempts are counted.

import type { JsonObject } from '../../../contracts/rules/json';
import { toCheck } from '../../../contracts/rules/to-check';
import { notRun, unavailable } from '../../../contracts/rules/wording';
import type { Scope, Verdict } from '../../../contracts/wire/activities';
import type { PlannedTool } from '../../../contracts/wire/plan';
import type { Run } from '../../run/run';
import { perform, readFailure } from '../../temporal/activity';

/** Enough of a tool to find it on a worker. */
export type ToolRef = Pick<PlannedTool, 'name' | 'version' | 'policy'> & Partial<PlannedTool>;
export type FinalVerdict = Exclude<Verdict, { kind: 'missing' }>;

/** Calls of one tool that may each cost a worker, before the rest of them in the turn are refused unchecked. */
const CRASHES = 2;
const TIMEOUTS = ['TemporalTimeout:Heartbeat', 'TemporalTimeout:StartToClose'];

/** Looks for a worker that has the tool, for as long as a rolling deploy may take. `undefined` when one died of it. */
export async function checkElsewhere(
  run: Run,
  scope: Scope,
  tool: ToolRef,
  inputs: JsonObject[],
): Promise<FinalVerdict[] | undefined> {
  const { taskQueue, timeout } = tool.policy;
  const { unavailableAfter } = run.plan;
  const attempts = Math.ceil(unavailableAfter / 1000) + 1;
  const nonRetryableErrorTypes = run.revision > 1 ? TIMEOUTS : undefined;
  try {
    const verdicts = await perform(
      'agent:check',
      { ...scope, calls: inputs.map((input) => toCheck(run.revision, tool, input)), insist: true },
      {
        summary: `Turn ${run.turns.count}: check ${tool.name}`,
        taskQueue,
        allowEagerDispatch: false,
        startToCloseTimeout: timeout + 5000,
        // The run's own queue is waited for without limit: when no worker polls it, the whole run waits.
        scheduleToStartTimeout: taskQueue ? unavailableAfter : undefined,
        retry: { initialInterval: 1000, backoffCoefficient: 1, maximumAttempts: attempts, nonRetryableErrorTypes },
      },
    );
    return verdicts as FinalVerdict[];
  } catch (error) {
    const { type, message } = readFailure(error, attempts);
    if (type === 'Cancelled') throw error;
    if (run.revision > 1 && (type === 'WorkerStopped' || type === 'TimedOut')) return undefined;
    const missing = type === 'NotDeployed';
    return inputs.map(() => ({
      kind: 'rejected',
      error: missing ? unavailable(tool.name, `No worker offers ${tool.name} now.`) : notRun(tool.name, message),
    }));
  }
}

/** Checks one call with no other beside it, so that a second crash is its own. `crashes` counts those by tool. */
export async function checkApart(
  run: Run,
  scope: Scope,
  tool: ToolRef,
  input: JsonObject,
  crashes: Map<ToolRef, number>,
): Promise<FinalVerdict> {
  const soFar = crashes.get(tool) ?? 0;
  const [verdict] = (soFar < CRASHES && (await checkElsewhere(run, scope, tool, [input]))) || [];
  if (verdict) return verdict;
  crashes.set(tool, soFar + 1);
  const why = "Workers stopped responding while the tool's own code checked its calls. That is a fault in the tool.";
  return { kind: 'rejected', error: notRun(tool.name, why) };
}
