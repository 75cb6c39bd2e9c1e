import { type ActivityOptions, scheduleActivity, workflowInfo } from '@temporalio/workflow';
import type { Activities, HookInput, ToolInput, ToolOutput } from '../contracts/activities';
import { type Attempted, type AttemptSteps, makeAttempts } from '../contracts/attempts';
import type { Failure } from '../contracts/errors';
import { limitedTaskQueue, toolActivityType } from '../contracts/names';
import { MAX } from '../contracts/sizes';
import { type InputOf, perform, readFailure, temporalRetry, wait } from './activity';
import { checkElsewhere, type ToolRef } from './check';
import type { Pass } from './execute';
import type { Run } from './run';
import type { ReadyStep } from './step';

type Hook = 'agent:reconcile' | 'agent:fallback' | 'agent:compensate';

/** Thrown past the attempts when a worker's schema is not one under which the call was approved. */
class Reapprove {
  constructor(readonly attempts: number) {}
}

export function toolInput(run: Run, step: ReadyStep, idempotencyKey: string): ToolInput {
  const { input, tool, room } = step;
  return {
    ...run.toolScope,
    input,
    idempotencyKey,
    inlineBytes: Math.min(room, run.plan.inlineBytes),
    room: room < MAX.outcomeBytes ? room : undefined,
    jitter: tool.policy.retry.jitter,
    call: run.state.trace && step.call.id,
  };
}

/** Has Temporal make a call's attempts. Resolves to `undefined` when the call needs approval again. */
export async function runTool(run: Run, step: ReadyStep, pass: Pass): Promise<Attempted | undefined> {
  const { tool } = step;
  const input = toolInput(run, step, pass.idempotencyKey);
  const hookInput: HookInput = { ...input, name: tool.name, version: tool.version };
  const orUndefined = <Result>(result: Result | Failure): Result | undefined =>
    isFailure(result) ? undefined : result;
  try {
    const steps: AttemptSteps = {
      attempt: (first) =>
        attemptOnSomeWorker(run, step, { ...input, approved: pass.approved.length ? pass.approved : undefined }, first),
      reconcile: (attempt) =>
        runHook(run, tool, 'agent:reconcile', { ...hookInput, earlier: attempt - 1 }).then(orUndefined),
      fallback: (lastError) => runHook(run, tool, 'agent:fallback', { ...hookInput, lastError }).then(orUndefined),
      wait,
    };
    return await makeAttempts(tool, steps, pass.attempts + 1);
  } catch (error) {
    if (!(error instanceof Reapprove)) throw error;
    pass.attempts = error.attempts;
    // A `once` tool got this far only because its earlier attempts did nothing.
    if (error.attempts && tool.policy.effect === 'idempotent') pass.effect = 'unknown';
    return undefined;
  }
}

/** A worker that lacks the tool uses up no attempt: the call goes back on the queue until the grace period is over. */
async function attemptOnSomeWorker(
  run: Run,
  step: ReadyStep,
  input: ToolInput,
  first: number,
): Promise<Attempted | Failure> {
  const { tool } = step;
  const { unavailableAfter } = run.plan;
  let missingSince: number | undefined;
  for (let next = first, round = 0; ; round++) {
    const queued = tool.policy.taskQueue || step.verdict.limited;
    const result = await attempt(run, step, input, next, {
      allowEagerDispatch: !round,
      scheduleToStartTimeout: queued ? unavailableAfter * 2 ** Math.min(round, 6) : undefined,
    });
    if (!isFailure(result) || result.type !== 'NotDeployed') return result;
    next = Math.max(next, result.attempt);
    const gaveUp = { ...result, attempt: next - 1, harmless: next === 1 };
    const untaken = result.retryable;

    if (untaken && step.verdict.limited) {
      // A long queue behind a limit looks like no worker at all, so ask whether one still has the tool.
      const verdicts = await checkElsewhere(run, run.toolScope, tool, [step.input]).catch(readFailure);
      if (isFailure(verdicts)) return { ...gaveUp, type: 'Cancelled' };
      const [verdict] = verdicts;
      if (verdict?.kind !== 'runnable') return gaveUp;
      step.verdict.limited = verdict.limited;
      continue;
    }
    missingSince ??= Date.now();
    if (untaken || Date.now() - missingSince >= unavailableAfter) return gaveUp;
    if (!(await wait(Math.max(250, unavailableAfter / 30)))) return { ...gaveUp, type: 'Cancelled' };
  }
}

async function attempt(
  run: Run,
  step: ReadyStep,
  input: ToolInput,
  first: number,
  options: ActivityOptions,
): Promise<Attempted | Failure> {
  const { name, version, policy } = step.tool;
  // Temporal cannot tell a retry that is safe from one that is not, so each attempt of a `once` tool is scheduled alone.
  const maximumAttempts = policy.effect === 'once' ? 1 : policy.retry.maximumAttempts - first + 1;
  const queue = policy.taskQueue ?? workflowInfo().taskQueue;
  let output: ToolOutput;
  try {
    output = await scheduleActivity(toolActivityType(name, version), [{ ...input, earlier: first - 1 || undefined }], {
      summary: `Turn ${run.state.turns}: ${name}`,
      taskQueue: step.verdict.limited ? limitedTaskQueue(queue, run.plan.agent, name) : queue,
      startToCloseTimeout: policy.timeout,
      heartbeatTimeout: policy.heartbeatTimeout,
      retry: { ...temporalRetry(policy.retry), maximumAttempts },
      // A tool that finishes as it is cancelled still reports its result.
      cancellationType: 'WAIT_CANCELLATION_COMPLETED',
      ...options,
    });
  } catch (error) {
    const failure = readFailure(error, first + maximumAttempts - 1);
    if (failure.type === 'Cancelled') return { ...failure, attempt: first };
    return run.cancelled && failure.type !== 'Declined' ? { ...failure, type: 'Cancelled' } : failure;
  }
  if ('outcome' in output) return { outcome: output.outcome, attempts: output.attempt ?? 1 };
  step.verdict = { ...step.verdict, approval: output.reapprove, input: output.input };
  throw new Reapprove(output.earlier ?? 0);
}

/** Runs one of a tool's own functions, where the tool runs and under its policy. */
export async function runHook<Type extends Hook>(
  run: Run,
  { name, policy }: ToolRef,
  type: Type,
  input: InputOf<Type>,
): Promise<ReturnType<Activities[Type]> | Failure> {
  const maximumAttempts = Math.max(3, policy.retry.maximumAttempts);
  return perform(type, input, {
    summary: `Turn ${run.state.turns}: ${type.slice('agent:'.length)} ${name}`,
    taskQueue: policy.taskQueue,
    scheduleToStartTimeout: policy.taskQueue ? run.plan.unavailableAfter : undefined,
    // A tool's own timeout may be very short, and these get few chances.
    startToCloseTimeout: Math.max(policy.timeout, 10_000),
    heartbeatTimeout: policy.heartbeatTimeout,
    retry: { ...temporalRetry(policy.retry), maximumAttempts },
  }).catch((error: unknown) => readFailure(error, maximumAttempts));
}

export function isFailure(value: unknown): value is Failure {
  return typeof value === 'object' && value !== null && 'retryable' in value;
}
