import type { Failure } from '../../../contracts/rules/wording';
import { type Activities, GUARDRAIL_MS } from '../../../contracts/wire/activities';
import type { Run } from '../../run/run';
import { type InputOf, perform, readFailure, temporalRetry } from '../../temporal/activity';
import type { ToolRef } from '../gates/check-elsewhere';

type HookActivity = 'agent:reconcile' | 'agent:fallback' | 'agent:compensate';

/** Runs one of a tool's own functions, where the tool runs and under its policy. */
export async function runHook<Type extends HookActivity>(
  run: Run,
  { name, policy }: ToolRef,
  type: Type,
  input: InputOf<Type>,
): Promise<ReturnType<Activities[Type]> | Failure> {
  const maximumAttempts = Math.max(3, policy.retry.maximumAttempts);
  return perform(type, input, {
    summary: `Turn ${run.turns.count}: ${type.slice('agent:'.length)} ${name}`,
    taskQueue: policy.taskQueue,
    scheduleToStartTimeout: policy.taskQueue ? run.plan.unavailableAfter : undefined,
    // A tool's own timeout may be very short, and these get few chances.
    startToCloseTimeout: Math.max(policy.timeout, 10_000) + (input.guards ? GUARDRAIL_MS : 0),
    heartbeatTimeout: policy.heartbeatTimeout,
    retry: { ...temporalRetry(policy.retry), maximumAttempts },
  }).catch((error: unknown) => readFailure(error, maximumAttempts));
}

export function isFailure(value: unknown): value is Failure {
  return typeof value === 'object' && value !== null && 'retryable' in value;
}
