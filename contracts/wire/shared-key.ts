// What the workflow of a key that runs share holds and is told.
import type { JsonObject } from '../rules/json';
import type { Outcome } from './outcome';
import type { Pin } from './pin';
import type { EffectRecord } from './state';

export interface SharedKey {
  /** The id of its workflow. */
  id: string;
  /** In milliseconds, from the call's outcome. */
  lifetime: number;
}

/** The argument of a key's workflow. Each execution belongs to one call, and ends when the key is free. */
export interface KeyClaim {
  lifetime: number;
  /** The execution of the run that makes the call. */
  holder: { run: string; execution: string };
  /** The call, with no detail yet. */
  record: EffectRecord;
}

export interface KeyState extends KeyClaim {
  phase: 'claimed' | 'started' | 'unknown' | 'applied' | 'free';
  context?: JsonObject;
}

/** What another run needs to reconcile a call. */
export interface KeyCall {
  input: JsonObject;
  pin?: Pin;
  context?: JsonObject;
}

/** Something that became of the call whose idempotency key is `of`. */
export type KeyNews = { of: string } & (
  | ({ type: 'started' } & KeyCall)
  | { type: 'applied'; outcome?: Outcome }
  /** With the `call`, since an attempt that went silent may not have said that it started. */
  | { type: 'unknown'; attempt?: number; call?: KeyCall }
  /** It did nothing; it was compensated; or its holder ended without a word. */
  | { type: 'freed' | 'undone' | 'abandoned' }
);

export interface KeyMemo {
  /** The call's idempotency key. */
  of: string;
  applied?: true;
}
