import { z } from 'zod';
import type { ToolPolicy } from '../../contracts/wire/plan';
import { duration, type Fields, retry, text, whole } from '../../util/option-schemas';
import type { PolicyOptions } from '../tool';

// Node's timers fire at once when given more than 2^31 ms.
const timer = duration({ min: '1 ms', max: '24 days' });

/** A local activity keeps its run from hearing anything, a cancel too, until it ends. */
export const QUICK_MS = 5000;

export const POLICY_FIELDS = {
  effect: z.enum(['read', 'idempotent', 'once']).default('idempotent'),
  timeout: timer.optional(),
  retry: retry({
    maximumAttempts: 3,
    initialInterval: 1000,
    backoffCoefficient: 2,
    maximumInterval: 60_000,
    jitter: 0.2,
  }),
  heartbeatTimeout: timer.optional(),
  settle: duration({ max: '24 days' }).optional(),
  approvalTimeout: duration({ min: '1 ms' }).optional(),
  alone: z.boolean().optional(),
  quick: z.boolean().optional(),
  repeatable: z.boolean().optional(),
  volatile: z.array(z.string(), 'must be a list of field names').default([]),
  taskQueue: text.optional(),
  concurrency: whole(1).optional(),
  rateLimit: z.number('must be a number above 0, in attempts a second').positive().optional(),
} satisfies Fields<PolicyOptions>;

/** A policy as a plan holds it, with no field that is unset. */
export function toPolicy(options: z.output<z.ZodObject<typeof POLICY_FIELDS>>): ToolPolicy {
  const {
    effect,
    quick,
    timeout = quick ? QUICK_MS : 60_000,
    retry,
    approvalTimeout,
    volatile,
    taskQueue,
    concurrency,
    rateLimit,
  } = options;
  const once = effect === 'once';
  return {
    effect,
    timeout,
    heartbeatTimeout: options.heartbeatTimeout ?? (once ? 10_000 : 6000),
    retry,
    ...(once && { settle: options.settle ?? 3000 }),
    ...(approvalTimeout && { approvalTimeout }),
    ...(quick && { quick }),
    ...(options.alone && { alone: true }),
    ...(options.repeatable && { repeatable: true }),
    ...(volatile.length > 0 && { volatile }),
    ...(taskQueue && { taskQueue }),
    ...(concurrency && { concurrency }),
    ...(rateLimit && { rateLimit }),
  };
}
