import type { Json, JsonObject } from './json';
import type { ErrorCode, FieldError } from './outcome';
import type { Limits } from './plan';

export type RunStatus = 'completed' | 'limit_reached' | 'truncated' | 'refused' | 'cancelled' | 'failed';

/** A run's status while it is open, or how it ended. `waiting` means that a call awaits approval. */
export type RunPhase = 'running' | 'waiting' | RunStatus;

/** What a run has spent, with repairs, compaction and sub-agents. */
export interface Usage {
  /** Prompt tokens that were neither read from nor written to the cache. */
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  toolCalls: number;
  /** `null` once any request had no known price. */
  dollars: number | null;
}

export function noUsage(): Usage {
  return { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, toolCalls: 0, dollars: 0 };
}

/** A call that compensation came to. */
export interface Undo {
  tool: string;
  /** Left out when it is large. */
  input?: JsonObject;
  /** Why the call was not undone. */
  reason?: string;
}

export interface RunResult<Output = Json> {
  id: string;
  status: RunStatus;
  /** The model's last words. */
  text: string;
  /** The validated answer of a completed run whose agent declares `output`. */
  output?: Output;
  /** Why the run did not complete, and what to do about it. */
  reason?: string;
  /** The limit that a `limit_reached` run must have raised. */
  limit?: keyof Limits;
  turns: number;
  usage: Usage;
  /** Newest call first. Each list shows at most 200; `omitted` counts the rest. */
  compensation?: { undone: Undo[]; notUndone: Undo[]; omitted?: number };
}

/** A call that waits for a person. */
export interface Approval {
  id: string;
  /** The run that takes the decision: the root, when a sub-agent made the call. */
  run: string;
  agent: string;
  tool: string;
  input: JsonObject;
  requestedAt: string;
  deadline?: string;
}

export interface ApproveRequest {
  id: string;
  by?: string;
  /** Arguments to use in place of the model's. */
  input?: JsonObject;
}

export interface DenyRequest {
  id: string;
  by?: string;
  reason?: string;
}

export type DecisionReceipt = { accepted: true } | { accepted: false; reason: string; fieldErrors?: FieldError[] };

/** Something that happened in a run. Long texts are clipped; the transcript has them whole. */
export type RunRecord =
  | { type: 'message'; text: string }
  | { type: 'reply'; turn: number; model: string; text: string }
  | { type: 'call'; turn: number; call: string; tool: string; input: string }
  | {
      type: 'outcome';
      turn: number;
      call: string;
      tool: string;
      /** What the model reads. */
      text: string;
      error?: ErrorCode;
      /** The fields that the model got wrong, also where a repair mended them. */
      invalidFields?: string[];
      fallback?: true;
      /** 0 when the tool did not run. */
      attempts: number;
      /** From scheduling the tool to its outcome, without any wait for approval. */
      ms: number;
    }
  | { type: 'approval'; id: string; agent: string; tool: string; input: string }
  | { type: 'decision'; id: string; tool: string; approved: boolean; edited?: true; by?: string; reason?: string }
  | { type: 'compaction'; turn: number }
  | { type: 'failover'; model: string; reason: string }
  | { type: 'end'; status: RunStatus; reason?: string };

/** `seq` counts from 1 over the whole run, and `at` is in epoch milliseconds. */
export type RecordedEvent = RunRecord & { seq: number; at: number };

/** What is under way. These are seen by polling and are not recorded, so a brief one can be missed. */
export type LiveEvent =
  /** More of the reply that the model is writing. The `reply` event that follows replaces it. */
  | { type: 'text'; turn: number; text: string }
  /** The attempt that wrote this turn's `text` events failed: discard them. */
  | { type: 'withdraw'; turn: number }
  /** An attempt failed and Temporal will make another. `tool` is left out for the model. */
  | { type: 'retry'; tool?: string; attempt: number; error: string }
  /** Events were lost to retention. */
  | { type: 'gap' };

/** Pass `cursor` to `events({ after })` to resume behind this event. */
export type RunEvent = (RecordedEvent | LiveEvent) & { cursor: string };
