import type { Json, JsonObject, JsonSchema } from '../rules/json';
import type { GuardNote } from './guardrail';

/** Why a call failed, as the model reads it. */
export type ErrorCode =
  /** The run's plan has no such tool, or the run is not offered it. */
  | 'UNKNOWN_TOOL'
  /**
   * The arguments were cut off, were no JSON object, nested too deep, or held a number that JavaScript cannot, such as
   * `1e999`. They are never guessed at.
   */
  | 'MALFORMED_ARGUMENTS'
  /** The arguments do not fit the schema. */
  | 'VALIDATION_FAILED'
  /**
   * A `ToolError`, used-up retries, a sub-agent or program that did not complete, or a fault in the tool's own check or
   * a `call` guardrail.
   */
  | 'EXECUTION_FAILED'
  /** The last attempt, or a wait for an answer or an event, ran out of time. */
  | 'TIMED_OUT'
  /** The tool ran, and its result does not fit `output`. It is not run again. */
  | 'OUTPUT_SCHEMA_VIOLATION'
  /** A `once` tool gave no answer, or an earlier call for the same action gave none. */
  | 'OUTCOME_UNKNOWN'
  /** No worker has that version of the tool, or its breaker is open. */
  | 'TOOL_UNAVAILABLE'
  /** A person refused, nobody decided in time, or a guardrail blocked the call or withheld its result. */
  | 'DENIED'
  /** The run was stopped, or the reply that made the call was cut off. */
  | 'CANCELLED'
  /** A key was used with other arguments, or the call is part of a loop. */
  | 'REPEATED_CALL'
  /** An unknown tool or bad arguments, once the agent's `corrections` are spent. */
  | 'CORRECTIONS_EXHAUSTED';

/** What is known about a call's side effect. */
export type EffectState = 'none' | 'unknown' | 'applied';

export interface FieldError {
  /** A dotted path such as `filter.limit` or `items.2.sku`. The whole value is `(root)`. */
  field: string;
  issue: string;
  /** Left out for a missing field. */
  invalid_value?: Json;
}

/** The error that the model reads. */
export interface CallError {
  error: ErrorCode;
  tool: string;
  /** Always `none` for a `read` tool. */
  effect: EffectState;
  message: string;
  /**
   * At most 10, under 4 KB together, and a last entry counts any others. Each kind of fault comes before any comes
   * twice. For a union they are those of the nearest branch. A message given to zod replaces the default.
   */
  field_errors?: FieldError[];
  /** The schema of the fields at fault, or else the whole schema, as an outline if it is over 4 KB. */
  schema_hint?: JsonSchema;
  /** For `UNKNOWN_TOOL`: up to 25 names, nearest first. */
  available_tools?: string[];
  /** For `MALFORMED_ARGUMENTS`, with `parse_error`. */
  raw_arguments?: string;
  parse_error?: string;
  /** 0 if the tool did not run. */
  attempts?: number;
  last_error?: string;
  /** What a `ToolError` carried besides its message. */
  details?: Json;
  /** The earlier call that holds this call's key. */
  first_call?: { arguments?: Json; result?: Json };
  /** For `DENIED`. */
  reason?: string;
}

export type ImageType = 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';

/** An image as base64. */
export interface InlineImage {
  mediaType: ImageType;
  data: string;
}

/** An image that was too large for history. `bytes` is its size as base64. */
export interface StoredImage {
  mediaType: ImageType;
  blob: string;
  bytes: number;
}

/** How a call ended. */
export type Outcome<Image = InlineImage | StoredImage> = (
  | {
      result: Json;
      error?: undefined;
      /** Set when `result` is a preview and the whole of it is in the blob store. */
      stored?: { blob: string; json: boolean };
      /** Set when `result` is not what the tool returned, since a part of that could not be stored. */
      partial?: true;
      /** Tools that this call loaded for the model. */
      loads?: string[];
    }
  | { error: CallError }
) & {
  images?: Image[];
  /** What a result guardrail did to it. */
  guardrail?: GuardNote;
  /** Set when the tool was given other arguments than the model wrote. */
  changed?: { by: 'repair' | 'approver'; arguments: JsonObject };
};

/** The text that the model reads. It is part of each open run's prompt, so its form can never change. */
export function outcomeText(outcome: Outcome<unknown>): string {
  const { changed } = outcome;
  const notice = changed && {
    [changed.by === 'repair' ? 'repaired_arguments' : 'edited_arguments']: changed.arguments,
  };
  if (outcome.error) return JSON.stringify({ ...outcome.error, ...notice });
  if (notice) return JSON.stringify({ ...notice, result: outcome.result });
  return typeof outcome.result === 'string' ? outcome.result : JSON.stringify(outcome.result);
}
