import { type Duration, toMs } from '../contracts/rules/duration';
import { assertName } from '../contracts/rules/limits';
import type { WaitRequest } from '../contracts/wire/wait';
import { refuseUnknownSettings } from '../util/options';

const MARK = Symbol.for('perdure.Wait');

/** What a tool returns to keep its call open. Make one with `waitFor`. */
export interface PendingResult {
  readonly [MARK]: WaitRequest;
}

/**
 * Return this from `run` or as `reconcile`'s result, when the work ends elsewhere. The call stays open, at no cost,
 * until `run.deliver(name, result)`. With no `timeout` it waits for ever.
 */
export function waitFor(name: string, options: { timeout?: Duration } = {}): PendingResult {
  refuseUnknownSettings(options, ['timeout'], 'waitFor');
  assertName("waitFor: an event's name", name);
  const { timeout } = options;
  return pending({
    kind: 'event',
    name,
    timeout: timeout === undefined ? undefined : toWaitMs(timeout, 'waitFor: timeout'),
  });
}

/** Temporal's timers reach further, but a date does not reach as far as every number. */
export function toWaitMs(timeout: Duration, what: string): number {
  return Math.min(toMs(timeout, what), toMs('36500 days', what));
}

export const pending = (request: WaitRequest): PendingResult => ({ [MARK]: request });

/** By mark, since a config loader can give the user's code a second copy of this module. */
export function waitIn(result: unknown): WaitRequest | undefined {
  try {
    return (result as Partial<PendingResult> | undefined)?.[MARK];
  } catch {
    return undefined;
  }
}
