import type { Outcome } from '../wire/outcome';
import type { PlannedTool } from '../wire/plan';
import type { WaitRequest } from '../wire/wait';
import { retryDelay } from './retry';
import { type Failure, failureToError } from './wording';

export interface Attempted {
  outcome: Outcome;
  attempts: number;
  /** Every attempt that the policy allows failed. */
  exhausted?: true;
  /** The failure that `outcome` stands in for. */
  fallbackFor?: Outcome;
}

/** An attempt that began work which ends elsewhere. */
export interface Waiting {
  wait: WaitRequest;
  attempts: number;
}

/** The effects behind a call's attempts. A workflow and `callTool` each bring their own. */
export interface AttemptSteps {
  /** Makes attempt number `first`, and perhaps the retries after it. */
  attempt(first: number): Promise<Attempted | Waiting | Failure>;
  awaitResult(waiting: Waiting): Promise<Attempted | Failure>;
  /** `undefined` when it could not find out. */
  reconcile(attempt: number): Promise<{ outcome?: Outcome; wait?: WaitRequest } | undefined>;
  /** `undefined` when the fallback itself failed. */
  fallback(lastError: string): Promise<Outcome | undefined>;
  /** Resolves to false when the run was cancelled meanwhile. */
  wait(ms: number): Promise<boolean>;
  /** In place of `wait`, between a failure and the next attempt. */
  backOff?(failure: Failure, ms: number): Promise<boolean>;
  /** Why there can be no further attempt, whatever the policy allows. */
  noRoom?(): string | undefined;
}

/** Takes a call from its first attempt to its outcome. This is the one place that may run a `once` tool again. */
export async function makeAttempts(
  { name, policy, hooks = [] }: Pick<PlannedTool, 'name' | 'policy' | 'hooks'>,
  steps: AttemptSteps,
  first = 1,
): Promise<Attempted> {
  const failed = (failure: Failure): Attempted => ({
    outcome: { error: failureToError(name, policy, failure), images: failure.images, guardrail: failure.guardrail },
    attempts: failure.attempt,
  });
  // Set when `reconcile` finds that the work is under way.
  let resumed: Waiting | undefined;
  for (let next = first; ; ) {
    const begun: Attempted | Waiting | Failure = resumed ?? (await steps.attempt(next));
    const result: Attempted | Failure = 'wait' in begun ? await steps.awaitResult(begun) : begun;
    if ('outcome' in result) return result;
    const failure = { ...result };
    if (failure.type === 'Cancelled' || failure.type === 'NotDeployed') return failed(failure);

    if (policy.effect === 'once' && failure.type !== 'Declined') {
      const canAsk = hooks.includes('reconcile') && (await steps.wait(policy.settle ?? 0));
      const found = canAsk ? await steps.reconcile(failure.attempt) : undefined;
      if (!found) return failed(failure);
      if (found.outcome) return { outcome: found.outcome, attempts: failure.attempt };
      resumed = found.wait && { wait: found.wait, attempts: failure.attempt };
      if (resumed) continue;
      failure.harmless = true;
    }
    if (!failure.retryable) return failed(failure);

    const isLast = failure.attempt >= policy.retry.maximumAttempts || failure.tooLate;
    const noRoom = !isLast && steps.noRoom?.();
    if (noRoom) failure.message += ` ${noRoom}`;
    if (isLast || noRoom) {
      const outcome = hooks.includes('fallback') ? await steps.fallback(failure.message) : undefined;
      const end = failed(failure);
      return { ...end, exhausted: true, ...(outcome && { outcome, fallbackFor: end.outcome }) };
    }
    const delay = retryDelay(policy.retry, failure.attempt, failure.retryAfterMs);
    if (!(await (steps.backOff?.(failure, delay) ?? steps.wait(delay))))
      return failed({ ...failure, type: 'Cancelled', harmless: policy.effect === 'once' });
    next = failure.attempt + 1;
    resumed = undefined;
  }
}
