import { type Failure, failureToError } from './errors';
import type { Outcome } from './outcome';
import type { PlannedTool } from './plan';
import { retryDelay } from './retry';

export interface Attempted {
  outcome: Outcome;
  attempts: number;
  /** Every attempt that the policy allows failed. */
  exhausted?: true;
  /** The failure that `outcome` stands in for. */
  fallbackFor?: Outcome;
}

/** The effects behind a call's attempts. A workflow and `callTool` each bring their own. */
export interface AttemptSteps {
  /** Makes attempt number `first`, and perhaps the retries after it. */
  attempt(first: number): Promise<Attempted | Failure>;
  /** `undefined` when it could not find out. */
  reconcile(attempt: number): Promise<{ outcome?: Outcome } | undefined>;
  /** `undefined` when the fallback itself failed. */
  fallback(lastError: string): Promise<Outcome | undefined>;
  /** Resolves to false when the run was cancelled meanwhile. */
  wait(ms: number): Promise<boolean>;
}

/** Takes a call from its first attempt to its outcome. This is the one place that may run a `once` tool again. */
export async function makeAttempts(
  { name, policy, hooks = [] }: Pick<PlannedTool, 'name' | 'policy' | 'hooks'>,
  steps: AttemptSteps,
  first = 1,
): Promise<Attempted> {
  const failed = (failure: Failure): Attempted => ({
    outcome: { error: failureToError(name, policy, failure), images: failure.images },
    attempts: failure.attempt,
  });
  for (let next = first; ; ) {
    const result = await steps.attempt(next);
    if ('outcome' in result) return result;
    const failure = { ...result };
    if (failure.type === 'Cancelled' || failure.type === 'NotDeployed') return failed(failure);

    if (policy.effect === 'once' && failure.type !== 'Declined') {
      const canAsk = hooks.includes('reconcile') && (await steps.wait(policy.settle ?? 0));
      const found = canAsk ? await steps.reconcile(failure.attempt) : undefined;
      if (!found) return failed(failure);
      if (found.outcome) return { outcome: found.outcome, attempts: failure.attempt };
      failure.harmless = true;
    }
    if (!failure.retryable) return failed(failure);

    if (failure.attempt >= policy.retry.maximumAttempts) {
      const outcome = hooks.includes('fallback') ? await steps.fallback(failure.message) : undefined;
      const end = failed(failure);
      return { ...end, exhausted: true, ...(outcome && { outcome, fallbackFor: end.outcome }) };
    }
    if (!(await steps.wait(retryDelay(policy.retry, failure.attempt, failure.retryAfterMs))))
      return failed({ ...failure, type: 'Cancelled', harmless: policy.effect === 'once' });
    next = failure.attempt + 1;
  }
}
