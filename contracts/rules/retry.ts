import type { Duration } from './duration';

/** How Temporal repeats an attempt. The names are Temporal's own, with `jitter` added. */
export interface RetryOptions {
  maximumAttempts?: number;
  initialInterval?: Duration;
  backoffCoefficient?: number;
  maximumInterval?: Duration;
  /** Each delay varies at random by this fraction, from 0 to 1. */
  jitter?: number;
}

/** `RetryOptions` as a plan holds them: complete, and in milliseconds. */
export type RetryPolicy = { [Field in keyof RetryOptions]-?: number };

const LONGEST_RETRY_AFTER_MS = 86_400_000;

/** The wait after `attempt` failed. Jitter only ever lengthens a Retry-After. */
export function retryDelay(policy: RetryPolicy, attempt: number, retryAfterMs?: number): number {
  const { initialInterval, backoffCoefficient, maximumInterval, jitter } = policy;
  const delay = retryAfterMs
    ? Math.min(retryAfterMs, LONGEST_RETRY_AFTER_MS) * (1 + jitter * Math.random())
    : Math.min(initialInterval * backoffCoefficient ** (attempt - 1), maximumInterval) *
      (1 + jitter * (2 * Math.random() - 1));
  return Math.max(1, Math.ceil(delay));
}
