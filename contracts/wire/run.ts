import type { Json, JsonObject } from '../rules/json';
import type { GuardNote, GuardrailKind } from './guardrail';
import type { Tokens } from './model';
import type { ErrorCode, FieldError } from './outcome';
import type { Limits } from './plan';
import type { DeliveryStatus, WaitKind } from './wait';

/** The ways in which a run can end. */
export type RunStatus =
  /** `text` is the answer, and `output` its validated form. */
  | 'completed'
  /** `limit` names the limit. Raise it to go on. */
  | 'limit_reached'
  /** The answer stayed cut off. */
  | 'truncated'
  /** Every model refused, or a guardrail did. */
  | 'refused'
  /** Someone cancelled the run, or terminated it in Temporal. */
  | 'cancelled'
  /** `reason` says what to do. Temporal shows the run as Failed. */
  | 'failed';

/** After these endings, a new plan alone lets a run go on. */
export const isRevivedByReplan = (status: RunPhase): boolean => status === 'failed' || status === 'limit_reached';

/** A run's status while it is open, or how it ended. `waiting` means that a call waits for a person, an event or a time. */
export type RunPhase = 'running' | 'waiting' | RunStatus;

export const RUN_PHASES = [
  'running',
  'waiting',
  'completed',
  'limit_reached',
  'truncated',
  'refused',
  'cancelled',
  'failed',
] as const satisfies RunPhase[];

export const isOpen = (status: RunPhase | undefined): boolean => status === 'running' || status === 'waiting';

/**
 * What a run has spent, with repairs, compaction, a `modelRouter` and sub-agents. It leaves out the fees for server
 * tools, surcharges that `extra` switches on, and attempts that broke off before reporting usage.
 */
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

export function totalTokens(usage: Usage): number {
  return usage.inputTokens + usage.outputTokens + usage.cacheReadTokens + usage.cacheWriteTokens;
}

/** A call that compensation came to. */
export interface Undo {
  tool: string;
  /** Left out when it is large. */
  input?: JsonObject;
  /** Why the call was not undone. */
  reason?: string;
}

/** How a run ended, with its answer and what it spent. */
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
  /**
   * Newest call first. `notUndone` has the calls whose `compensate` failed, whose effect is unknown, whose result could
   * not be stored, or whose `once` tool has no `compensate`. Each list shows at most 200; `omitted` counts the rest.
   */
  compensation?: { undone: Undo[]; notUndone: Undo[]; omitted?: number };
}

/** A call that waits for a person. */
export interface Approval {
  id: string;
  /** The run that takes the decision: the root, when a sub-agent made the call. */
  run: string;
  agent: string;
  tool: string;
  /** The model's arguments after coercion, without defaults. */
  input: JsonObject;
  requestedAt: string;
  deadline?: string;
}

/** A run-once call that may or may not have taken effect. */
export interface UnknownOutcome {
  /** The `idempotencyKey` that the tool was given. */
  id: string;
  /** The run that made the call: a sub-agent, or another run with the same key, if not this one. */
  run: string;
  tool: string;
  /** Left out when the run no longer keeps it. */
  input?: JsonObject;
}

/** Something that an open run waits on. */
export interface WaitingOn {
  /** `worker` means that the run's next step has found no worker that can take it. `step` is one of Perdure's own. */
  kind: 'model' | 'tool' | 'key' | WaitKind | 'sub-agent' | 'worker' | 'step';
  /** The tool, the sub-agent's run or the step. */
  name?: string;
  /** An ISO time. */
  since?: string;
  /** The attempt that is under way or due, from 1. */
  attempt?: number;
  /** Why the attempt before it failed. */
  lastError?: string;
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

export type DecisionReceipt =
  { accepted: true; status?: DeliveryStatus } | { accepted: false; reason: string; fieldErrors?: FieldError[] };

/** Says at once how a call has ended, while others of its turn still run. Its `outcome` follows with theirs. */
type Finished = { type: 'finished' } & Omit<Extract<Step, { type: 'outcome' }>, 'type'>;

/** Something that happened in a run. Long texts are clipped; the transcript has them whole. */
export type RunRecord = Step | Finished;

/** The events that every watcher of a run gets alike. */
type Step =
  /** The run read its task or a message. `id` is the one given to `send`, and `files` names what was attached. */
  | { type: 'message'; text: string; id?: string; files?: string[] }
  /** The model replied. Under an `answer` guardrail, `text` is empty and an `answer` event has what passed. */
  | { type: 'reply'; turn: number; model: string; text: string; tokens?: Tokens; dollars?: number | null }
  /** A final answer passed its guardrail. */
  | { type: 'answer'; turn: number; text: string }
  /** A guardrail blocked or replaced something, or failed. */
  | ({ type: 'guardrail'; on: GuardrailKind; call?: string; tool?: string } & GuardNote)
  /** A call was made. If a program made it, `parent` is the id of the program's own call. */
  | { type: 'call'; turn: number; call: string; tool: string; input: string; parent?: string }
  /** A call ended. A turn's outcomes come together, in call order. */
  | {
      type: 'outcome';
      parent?: string;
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
  /** A call waits for approval. `call` is set for the run's own calls, and not for a sub-agent's. */
  | { type: 'approval'; id: string; agent: string; tool: string; input: string; call?: string }
  /** A call that waited for approval was approved or denied. */
  | { type: 'decision'; id: string; tool: string; approved: boolean; edited?: true; by?: string; reason?: string }
  /** A call began to wait for an answer, a delivery or a time. */
  | {
      type: 'wait';
      kind: Exclude<WaitKind, 'approval'>;
      id: string;
      agent: string;
      tool: string;
      input: string;
      call?: string;
      name?: string;
      deadline?: string;
    }
  /** A wait is over. */
  | { type: 'resume'; id: string; tool: string; how: 'answered' | 'delivered' | 'woken' | 'expired'; by?: string }
  /** A delivery that was held did not fit. The call keeps waiting. */
  | { type: 'misfit'; id: string; tool: string; name: string; reason: string }
  /** With `error`, no new plan could be had, and the run keeps its own. */
  | { type: 'replan'; turn: number; model: string; error?: string }
  /** A person settled an unknown outcome. */
  | { type: 'reconciliation'; id: string; tool: string; applied: boolean; by?: string }
  /** The conversation was summarised. */
  | { type: 'compaction'; turn: number }
  /** A fallback model took over. */
  | { type: 'failover'; model: string; reason: string }
  /** The run ended. If Temporal terminated it, `seq` repeats the last one. */
  | { type: 'end'; status: RunStatus; reason?: string };

/** `seq` counts from 1 over the whole run, and `at` is in epoch milliseconds. */
export type RecordedEvent = RunRecord & { seq: number; at: number };

/** What is under way. These are not recorded, so a brief one can be missed. */
export type LiveEvent =
  /** More of the reply that the model is writing. The `reply` event that follows replaces it. */
  | { type: 'text'; turn: number; text: string }
  /** More of the model's thinking, and of a call's arguments as JSON. These need the side channel. */
  | { type: 'thinking'; turn: number; text: string }
  | { type: 'arguments'; turn: number; call: string; tool: string; text: string }
  /** The attempt that wrote this turn's live events failed: discard them. */
  | { type: 'withdraw'; turn: number }
  /** An attempt failed and Temporal will make another. `tool` is left out for the model. */
  | { type: 'retry'; tool?: string; attempt: number; error: string }
  /** What a tool that is at work last said of itself. */
  | { type: 'progress'; tool: string; text: string }
  /** Events were lost to retention. */
  | { type: 'gap' };

/** Pass `cursor` to `events({ after })` to resume behind this event. */
export type RunEvent = (RecordedEvent | LiveEvent) & { cursor: string };
