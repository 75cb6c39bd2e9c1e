// What a worker sends to watchers through the side channel. None of it is stored.
import type { ToolProgress } from './heartbeat';

/** More of one part of a reply. `offset` is where it goes, so that a repeat or a gap shows. */
export interface DraftDelta {
  /** `text`, `thinking`, or the id of a call. */
  part: string;
  /** Set for a call. */
  tool?: string;
  offset: number;
  text: string;
}

export type LiveMessage = { activity: number; attempt: number } & (
  | { turn: number; seq?: number; deltas: DraftDelta[] }
  | ({ tool: string } & ToolProgress)
  /** The activity has ended, so the run is about to move. */
  | { done: true }
);
