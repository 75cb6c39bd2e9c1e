import type { Message } from '../contracts/conversation';
import type { ModelSpec, Reply } from '../contracts/model';
import type { InlineImage } from '../contracts/outcome';
import type { ToolSummary } from '../contracts/plan';

export interface OfferedTool extends ToolSummary {
  /** The model sees this tool only once an outcome's `loads` names it. */
  deferred?: boolean;
}

export interface ModelRequest {
  /** The model as the run's plan pinned it, which may be older than the `Model` that carries the request. */
  spec: ModelSpec;
  instructions: string;
  tools: readonly OfferedTool[];
  messages: readonly Message<InlineImage>[];
}

export interface ReplyOptions {
  signal: AbortSignal;
  /** Called with the text of the reply so far, each time it grows. */
  onText?: (text: string) => void;
}

/** A connection to one provider. Make one with `anthropic()` or `openai()`. */
export interface Model {
  readonly spec: ModelSpec;
  /** Makes one request and never retries. It throws a `ModelError`; anything else that it throws is retried. */
  reply(request: ModelRequest, options: ReplyOptions): Promise<Reply>;
}

const MARK = Symbol.for('perdure.ModelError');

/** A failed request. The message says what to do about it and holds no credential. */
export class ModelError extends Error {
  override readonly name = 'ModelError';
  readonly [MARK] = true;
  readonly retryable: boolean;
  readonly retryAfterMs: number | undefined;

  constructor(message: string, options: { retryable: boolean; retryAfterMs?: number }) {
    super(message);
    this.retryable = options.retryable;
    this.retryAfterMs = options.retryAfterMs;
  }
}

/** By mark, since a config loader can give the user's code a second copy of this class. */
export function isModelError(value: unknown): value is ModelError {
  return typeof value === 'object' && value !== null && MARK in value;
}
