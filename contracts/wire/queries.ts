import type { Page } from '../rules/page';
import type { Message } from './conversation';
import type { Limits } from './plan';
import type { ProgramEntry } from './program';
import type { Approval, RecordedEvent, RunPhase, UnknownOutcome, Usage, WaitingOn } from './run';
import type { EffectRecord, Entry, ForkMode } from './state';
import type { OpenWait } from './wait';

/** What `run.progress` gives. */
export interface RunProgress {
  status: RunPhase;
  turns: number;
  usage: Usage;
  /** Absent until the run has its plan. */
  limits?: Limits;
  /** What an open run waits on now. */
  waitingOn?: WaitingOn[];
}

export interface EventPage {
  events: RecordedEvent[];
  /** The numbers of this execution's first and last event. Absent while it is still loading its state. */
  range?: { first: number; last: number };
  execution: string;
  /** The execution that holds the events before `range.first`. */
  previous?: string;
  /** The run ended with this execution. */
  ended: boolean;
}

/** A run's queries, by name. Each takes one argument. */
export interface Queries {
  status(): RunProgress;
  approvals(from?: number): Page<Approval>;
  waits(from?: number): Page<OpenWait>;
  /** The number of the event that took in the message with this id's fingerprint. Absent until the run has read it. */
  locate(message: string): { seq?: number };
  events(after?: number): EventPage;
  /** `undefined` while the execution is still loading its state. */
  messages(from?: number): Page<Message> | undefined;
  /** The log of a program that is under way, by its call's idempotency key. */
  program(request: { key: string; from: number }): Page<ProgramEntry>;
  /** The plan and its tools. */
  catalog(from?: number): Page<Entry>;
  /** The whole state, or with `turn` the state of a fork. It is empty when the execution never had any. */
  snapshot(request?: {
    from: number;
    turn?: number;
    mode?: ForkMode;
  }): (Page<Entry> & { stamp?: string }) | { refused: string };
  /** With `ended`, calls that were still at work count too. `shared` is the id of a key that may know better. */
  unknownOutcomes(request?: {
    from: number;
    ended?: boolean;
  }): Page<UnknownOutcome & { shared?: EffectRecord['shared'] }>;
}
