import { toMs } from '../contracts/duration';
import type { ToolPolicy } from '../contracts/plan';
import { toRetryPolicy } from '../contracts/retry';
import type { PolicyOptions } from './tool';

export const POLICY_SETTINGS = [
  'effect',
  'timeout',
  'retry',
  'heartbeatTimeout',
  'settle',
  'approvalTimeout',
  'alone',
  'repeatable',
  'volatile',
  'taskQueue',
  'concurrency',
  'rateLimit',
] as const satisfies (keyof PolicyOptions)[];

const RETRY = {
  maximumAttempts: 3,
  initialInterval: 1000,
  backoffCoefficient: 2,
  maximumInterval: 60_000,
  jitter: 0.2,
};

// Node's timers fire at once when given more than 2^31 ms.
const LONGEST_TIMER_MS = 24 * 86_400_000;

/** Fills in the defaults and refuses what cannot be carried out. `owner` names the tool in errors. */
export function toPolicy(options: PolicyOptions, owner: string): ToolPolicy {
  const { effect = 'idempotent', taskQueue, concurrency, rateLimit } = options;
  const demand = (holds: boolean, setting: keyof PolicyOptions, rule: string): void => {
    if (!holds) throw new Error(`${owner}: ${setting} ${rule}.`);
  };
  const ms = (setting: 'timeout' | 'heartbeatTimeout' | 'settle' | 'approvalTimeout', fallback: number): number => {
    const value = toMs(options[setting] ?? fallback, `${owner}: ${setting}`);
    demand(value > 0 || setting === 'settle', setting, 'must be at least 1 ms');
    demand(value <= LONGEST_TIMER_MS || setting === 'approvalTimeout', setting, 'must be at most 24 days');
    return value;
  };
  const once = effect === 'once';
  demand(['read', 'idempotent', 'once'].includes(effect), 'effect', "must be 'read', 'idempotent' or 'once'");
  demand(once || options.settle === undefined, 'settle', "needs effect: 'once'");
  demand(typeof (options.retry ?? {}) === 'object', 'retry', 'must be an object, such as { maximumAttempts: 3 }');
  for (const flag of ['alone', 'repeatable'] as const)
    demand(typeof (options[flag] ?? false) === 'boolean', flag, 'must be true or false');
  const { volatile = [] } = options;
  demand(
    Array.isArray(volatile) && volatile.every((name) => typeof name === 'string'),
    'volatile',
    'must be a list of field names',
  );
  if (taskQueue !== undefined)
    demand(typeof taskQueue === 'string' && !!taskQueue.trim(), 'taskQueue', 'must be a name');
  if (concurrency !== undefined)
    demand(Number.isInteger(concurrency) && concurrency > 0, 'concurrency', 'must be a whole number of at least 1');
  if (rateLimit !== undefined)
    demand(Number.isFinite(rateLimit) && rateLimit > 0, 'rateLimit', 'must be a number above 0, in attempts a second');
  return {
    effect,
    timeout: ms('timeout', 60_000),
    heartbeatTimeout: ms('heartbeatTimeout', once ? 10_000 : 5000),
    retry: toRetryPolicy(options.retry, RETRY, owner),
    ...(once && { settle: ms('settle', 3000) }),
    ...(options.approvalTimeout !== undefined && { approvalTimeout: ms('approvalTimeout', 0) }),
    ...(options.alone && { alone: true }),
    ...(options.repeatable && { repeatable: true }),
    ...(volatile.length > 0 && { volatile: [...volatile] }),
    ...(taskQueue && { taskQueue }),
    ...(concurrency && { concurrency }),
    ...(rateLimit && { rateLimit }),
  };
}
