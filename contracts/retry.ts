import { type Duration, toMs } from './duration';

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

/** Fills in defaults and refuses what Temporal would. `owner` names the tool or model in errors. */
export function toRetryPolicy(options: RetryOptions | undefined, defaults: RetryPolicy, owner: string): RetryPolicy {
  const refuse = (field: string, rule: string): never => {
    throw new Error(`${owner}: retry.${field} ${rule}.`);
  };
  const unknown = Object.keys(options ?? {}).find((field) => !(field in defaults));
  if (unknown) refuse(unknown, `is no setting. Use ${Object.keys(defaults).join(', ')}`);
  const ms = (field: 'initialInterval' | 'maximumInterval', fallback: number): number =>
    toMs(options?.[field] ?? fallback, `${owner}: retry.${field}`);
  const initialInterval = ms('initialInterval', defaults.initialInterval);
  const policy = {
    maximumAttempts: options?.maximumAttempts ?? defaults.maximumAttempts,
    initialInterval,
    backoffCoefficient: options?.backoffCoefficient ?? defaults.backoffCoefficient,
    maximumInterval: ms('maximumInterval', Math.max(defaults.maximumInterval, initialInterval)),
    jitter: options?.jitter ?? defaults.jitter,
  };
  if (!Number.isInteger(policy.maximumAttempts) || policy.maximumAttempts < 1 || policy.maximumAttempts > 1e9)
    refuse('maximumAttempts', 'must be a whole number from 1 to 1,000,000,000');
  if (initialInterval < 1) refuse('initialInterval', 'must be at least 1 ms');
  if (policy.maximumInterval < initialInterval) refuse('maximumInterval', 'must be at least initialInterval');
  if (!(policy.backoffCoefficient >= 1 && Number.isFinite(policy.backoffCoefficient)))
    refuse('backoffCoefficient', 'must be a number of at least 1');
  if (!(policy.jitter >= 0 && policy.jitter <= 1)) refuse('jitter', 'must be from 0 to 1');
  return policy;
}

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
