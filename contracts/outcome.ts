import type { Json, JsonObject, JsonSchema } from './json';

export type ErrorCode =
  | 'UNKNOWN_TOOL'
  | 'MALFORMED_ARGUMENTS'
  | 'VALIDATION_FAILED'
  | 'EXECUTION_FAILED'
  | 'TIMED_OUT'
  | 'OUTPUT_SCHEMA_VIOLATION'
  | 'OUTCOME_UNKNOWN'
  | 'TOOL_UNAVAILABLE'
  | 'DENIED'
  | 'CANCELLED'
  | 'REPEATED_CALL'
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
  effect: EffectState;
  message: string;
  field_errors?: FieldError[];
  schema_hint?: JsonSchema;
  available_tools?: string[];
  raw_arguments?: string;
  parse_error?: string;
  attempts?: number;
  last_error?: string;
  /** What a `ToolError` carried besides its message. */
  details?: Json;
  /** The earlier call that holds this call's key. */
  first_call?: { arguments?: Json; result?: Json };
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
