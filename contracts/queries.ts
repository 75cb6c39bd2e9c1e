import type { Message } from './conversation';
import type { Page } from './page';
import type { Limits } from './plan';
import type { Approval, RecordedEvent, RunPhase, Usage } from './run';
import type { Entry } from './state';

export interface RunProgress {
  status: RunPhase;
  turns: number;
  usage: Usage;
  /** Absent until the run has its plan. */
  limits?: Limits;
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
  events(after?: number): EventPage;
  /** `undefined` while the execution is still loading its state. */
  messages(from?: number): Page<Message> | undefined;
  /** The plan and its tools. */
  catalog(from?: number): Page<Entry>;
  /** The whole state, or with `turn` the state of a fork. It is empty when the execution never had any. */
  snapshot(request?: { from: number; turn?: number }): Page<Entry> | { refused: string };
}
