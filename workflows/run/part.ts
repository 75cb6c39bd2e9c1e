import type { EntryValues, ForkMode, RunState } from '../../contracts/wire/state';

/** A piece of a run's state, and its only writer. A rollover, a follow-up and a fork each go through all parts. */
export interface Part<Key extends keyof EntryValues = keyof EntryValues, Saved = EntryValues[Key]> {
  /** The name of its entries in a snapshot. */
  readonly key: Key;
  /** Called for each entry of that name, in order. */
  load(saved: EntryValues[Key]): void;
  save(): Saved[];
  /** What a fork gets that keeps the turns up to `turn`. */
  fork(turn: number, mode?: ForkMode): Saved[];
}

/** A small part, which is some fields of the one `state` entry. */
export type StatePart = Part<'state', Partial<RunState>>;

export type AnyPart = Part<keyof EntryValues, unknown>;
