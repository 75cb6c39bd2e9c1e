import { type ActivityOptions, scheduleActivity, scheduleLocalActivity, workflowInfo } from '@temporalio/workflow';
import { type Attempted, type AttemptSteps, makeAttempts, type Waiting } from '../../../contracts/rules/attempts';
import { HISTORY, MAX } from '../../../contracts/rules/sizes';
import type { Failure } from '../../../contracts/rules/wording';
import type { HookInput, ToolInput, ToolOutput } from '../../../contracts/wire/activities';
import { GUARDRAIL_MS } from '../../../contracts/wire/activities';
import { limitedTaskQueue, toolActivityType } from '../../../contracts/wire/names';
import { FIND_TOOLS } from '../../../contracts/wire/plan';
import { timeLimitAt } from '../../run/limits';
import type { Run } from '../../run/run';
import { neverStarted, pause, readFailure, temporalRetry } from '../../temporal/activity';
import { historyExceeds } from '../../temporal/history';
import { checkElsewhere } from '../gates/check-elsewhere';
import { resultScope } from '../result-scope';
import type { ReadyCall } from '../tool-call';
import { awaitResult } from './await-result';
import { isFailure, runHook } from './hook';
import { localBounds, runsLocally } from './quick';

const NO_ROOM = "No more attempts were made, since the run's history has no room for them.";

/** Each attempt that the workflow schedules writes the call's arguments into history again. */
const isHistoryFull = (run: Run): boolean => run.revision > 1 && historyExceeds(HISTORY.full);

/** Thrown past the attempts when a worker's schema is not one under which the call was approved. */
class Reapprove {
  constructor(readonly attempts: number) {}
}

export function toolInput(run: Run, call: ReadyCall, idempotencyKey: string): ToolInput {
  const { input, tool, verdict } = call;
  const { room } = call.turn;
  return {
    ...resultScope(run, call),
    input,
    pin: verdict.pin,
    shared: verdict.shared?.id,
    idempotencyKey,
    room: room < MAX.outcomeBytes ? room : undefined,
    jitter: tool.policy.retry.jitter,
    call: run.trace.span && call.written.id,
    digest: run.revision > 1 && tool.name === FIND_TOOLS ? run.plan.digest : undefined,
  };
}

/** Has Temporal make a call's attempts. Resolves to `undefined` when the call needs approval again. */
export async function runTool(run: Run, call: ReadyCall): Promise<Attempted | undefined> {
  const { tool } = call;
  const input = toolInput(run, call, call.idempotencyKey);
  const hookInput: HookInput = { ...input, name: tool.name, version: tool.version };
  const orUndefined = <Result>(result: Result | Failure): Result | undefined =>
    isFailure(result) ? undefined : result;
  try {
    const effects: AttemptSteps = {
      attempt: (first) =>
        attemptOnSomeWorker(
          run,
          call,
          { ...input, approved: call.approved.length ? call.approved : undefined, retryUntil: timeLimitAt(run) },
          first,
        ),
      awaitResult: (waiting) => awaitResult(run, call, waiting),
      reconcile: (attempt) =>
        runHook(run, tool, 'agent:reconcile', { ...hookInput, earlier: attempt - 1 }).then(orUndefined),
      fallback: (lastError) => runHook(run, tool, 'agent:fallback', { ...hookInput, lastError }).then(orUndefined),
      wait: pause,
      noRoom: () => (isHistoryFull(run) ? NO_ROOM : undefined),
      backOff: run.revision > 1 ? (failure, ms) => run.backoffs.during(tool.name, failure, pause(ms)) : undefined,
    };
    return await makeAttempts(tool, effects, call.earlier.attempts + 1);
  } catch (error) {
    if (!(error instanceof Reapprove)) throw error;
    call.earlier.attempts = error.attempts;
    // A `once` tool got this far only because its earlier attempts did nothing.
    if (error.attempts && tool.policy.effect === 'idempotent') call.earlier.effect = 'unknown';
    return undefined;
  }
}

/** A worker that lacks the tool uses up no attempt: the call goes back on the queue until the grace period is over. */
async function attemptOnSomeWorker(
  run: Run,
  call: ReadyCall,
  input: ToolInput,
  first: number,
): Promise<Attempted | Waiting | Failure> {
  const { tool } = call;
  const { unavailableAfter } = run.plan;
  let missingSince: number | undefined;
  for (let next = first, round = 0; ; round++) {
    const queued = tool.policy.taskQueue || call.verdict.limited;
    const result = await attempt(run, call, input, next, {
      allowEagerDispatch: !round,
      scheduleToStartTimeout: queued ? unavailableAfter * 2 ** Math.min(round, 6) : undefined,
    });
    if (!isFailure(result) || result.type !== 'NotDeployed') return result;
    next = Math.max(next, result.attempt);
    const gaveUp = { ...result, attempt: next - 1, harmless: next === 1 };
    const untaken = result.retryable;
    if (isHistoryFull(run)) return gaveUp;

    if (untaken && call.verdict.limited) {
      // A long queue behind a limit looks like no worker at all, so ask whether one still has the tool.
      const verdicts = await checkElsewhere(run, run.toolScope, tool, [call.input]).catch(readFailure);
      if (isFailure(verdicts)) return { ...gaveUp, type: 'Cancelled' };
      const [verdict] = verdicts ?? [];
      if (verdict?.kind !== 'runnable') return gaveUp;
      call.verdict.limited = verdict.limited;
      continue;
    }
    missingSince ??= Date.now();
    if (untaken || Date.now() - missingSince >= unavailableAfter) return gaveUp;
    if (!(await pause(Math.max(250, unavailableAfter / 30)))) return { ...gaveUp, type: 'Cancelled' };
  }
}

async function attempt(
  run: Run,
  call: ReadyCall,
  input: ToolInput,
  first: number,
  options: ActivityOptions,
): Promise<Attempted | Waiting | Failure> {
  const { name, version, policy } = call.tool;
  // Temporal cannot tell a retry that is safe from one that is not, so each attempt of a `once` tool is scheduled alone.
  // So is a first attempt that may wait in a queue: of several, a cancel would not say whether any had started.
  const mayQueue = policy.effect === 'idempotent' && (policy.taskQueue || call.verdict.limited);
  const isAlone = policy.effect === 'once' || (run.revision > 1 && first === 1 && mayQueue);
  const isLocal = runsLocally(run, call) && options.allowEagerDispatch;
  const maximumAttempts = isAlone || isLocal ? 1 : policy.retry.maximumAttempts - first + 1;
  const queue = policy.taskQueue ?? workflowInfo().taskQueue;
  let output: ToolOutput;
  try {
    const type = toolActivityType(name, version, Boolean(input.guards));
    const given = { ...input, earlier: first - 1 || undefined, ...(isLocal && localBounds(call, input)) };
    const schedule = isLocal ? scheduleLocalActivity : scheduleActivity;
    output = await schedule(type, [given], {
      summary: `Turn ${run.turns.count}: ${name}`,
      taskQueue: call.verdict.limited ? limitedTaskQueue(queue, run.plan.agent, name) : queue,
      startToCloseTimeout: policy.timeout + (input.guards ? GUARDRAIL_MS : 0),
      heartbeatTimeout: policy.heartbeatTimeout,
      retry: { ...temporalRetry(policy.retry), maximumAttempts },
      // A tool that finishes as it is cancelled still reports its result.
      cancellationType: 'WAIT_CANCELLATION_COMPLETED',
      ...options,
    });
  } catch (error) {
    const failure = readFailure(error, first + maximumAttempts - 1);
    const isOnlyAttempt = policy.effect === 'once' || (first === 1 && maximumAttempts === 1);
    const harmless = run.revision > 1 && isOnlyAttempt && neverStarted(error);
    if (failure.type === 'Cancelled') return { ...failure, attempt: harmless ? first - 1 : first, harmless };
    return run.cancelled && failure.type !== 'Declined' ? { ...failure, type: 'Cancelled' } : failure;
  }
  if ('wait' in output) return { wait: output.wait, attempts: output.attempt ?? 1 };
  if ('outcome' in output) {
    if (run.revision > 1) run.budget.spendOnRouting(output.spent);
    return { outcome: output.outcome, attempts: output.attempt ?? 1 };
  }
  call.verdict = { ...call.verdict, approval: output.reapprove, input: output.input };
  throw new Reapprove(output.earlier ?? 0);
}
