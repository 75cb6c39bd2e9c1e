// The pieces from which option schemas are made. `parseOptions` applies a schema and words its errors.
import { z } from 'zod';
import { type Duration, toMs } from '../contracts/rules/duration';
import type { RetryOptions, RetryPolicy } from '../contracts/rules/retry';
import { messageOf } from '../contracts/rules/text';

/** Write `satisfies Fields<Options>` after a shape, and the compiler keeps it and the documented interface alike. */
export type Fields<Options> = Record<keyof Options, z.ZodType>;

/** An object that refuses unknown names. A `null` counts as not given, as JSON and YAML files spell that. */
export function settings<Shape extends Record<string, z.ZodType>>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const fields = Object.entries(shape).map(([name, field]) => [
    name,
    z.preprocess((given) => given ?? undefined, field),
  ]);
  return z.strictObject(Object.fromEntries(fields) as Shape);
}

export function whole(min: number, max?: number) {
  const range = max === undefined ? `of at least ${min}` : `from ${min} to ${max}`;
  return z.custom<number>(
    (value) => Number.isSafeInteger(value) && (value as number) >= min && (value as number) <= (max ?? Infinity),
    `must be a whole number ${range}`,
  );
}

/** It may come as text, straight from a variable. 0 asks for a free one. */
export const port = z.coerce.number('must be a port').pipe(whole(0, 65_535));

/** Text that is not blank. */
export const text = z.string().regex(/\S/, 'must not be blank');

export function func<Signature = (...args: never[]) => unknown>() {
  return z.custom<Signature>((value) => typeof value === 'function', 'must be a function');
}

/** An object that is known by one of its methods. It is passed on as it is. `what` completes "must be". */
export function having<Value>(method: keyof Value & string, what: string) {
  return z.custom<Value>((value) => typeof Object(value)[method] === 'function', `must be ${what}`);
}

/** Yields milliseconds. `min` and `max` are worded for the error, as in `'24 days'`. */
export function duration({ min = '0 ms', max }: { min?: string; max?: string } = {}) {
  return z.custom<Duration>().transform((given, context): number => {
    try {
      if (given === undefined) throw new Error("must be a duration, such as '30s', '5m' or '2h'");
      const ms = toMs(given, '');
      if (ms < toMs(min, 'min')) throw new Error(`must be at least ${min}`);
      if (max && ms > toMs(max, 'max')) throw new Error(`must be at most ${max}`);
      return ms;
    } catch (error) {
      context.addIssue(messageOf(error).trim());
      return z.NEVER;
    }
  });
}

/** Yields a whole policy, and refuses what Temporal would. */
export function retry(defaults: RetryPolicy) {
  const fraction = 'must be from 0 to 1';
  return settings({
    maximumAttempts: whole(1, 1e9).default(defaults.maximumAttempts),
    initialInterval: duration({ min: '1 ms' }).default(defaults.initialInterval),
    backoffCoefficient: z.number().min(1).default(defaults.backoffCoefficient),
    maximumInterval: duration().optional(),
    jitter: z.number().min(0, fraction).max(1, fraction).default(defaults.jitter),
  } satisfies Fields<RetryOptions>)
    .transform(
      ({ maximumInterval, jitter, ...rest }): RetryPolicy => ({
        ...rest,
        maximumInterval: maximumInterval ?? Math.max(defaults.maximumInterval, rest.initialInterval),
        jitter,
      }),
    )
    .refine((policy) => policy.maximumInterval >= policy.initialInterval, {
      path: ['maximumInterval'],
      error: 'must be at least initialInterval',
    })
    .prefault({});
}
