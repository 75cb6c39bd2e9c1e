import type { Scope, ToolInput } from './activities';
import type { Call } from './conversation';
import type { Outcome } from './outcome';

/** A program is run again from its start for each step, against a log of what it has been given. */
export type ProgramEntry =
  /** The first entry. `at` is in epoch milliseconds, and stands for the clock. */
  | { code: string; at: number }
  /** The outcome of one call, in the order in which the calls were made. `last` closes a batch. */
  | { tool: string; outcome: Outcome; at: number; last?: true };

export interface ProgramInput extends Scope, Pick<ToolInput, 'idempotencyKey' | 'inlineBytes' | 'guards'> {
  length: number;
  /** The entries since the last step, unless they are large. A worker that lacks any queries the run. */
  fresh?: ProgramEntry[];
}

export interface ProgramFault {
  message: string;
  line?: number;
  logs?: string;
}

/** `line` is that of the last of the calls. */
export type ProgramStep = { calls: Call[]; at: number; line?: number } | { outcome: Outcome } | { fault: ProgramFault };
