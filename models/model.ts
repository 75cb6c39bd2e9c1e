import type { Message } from '../contracts/wire/conversation';
import type { ModelSpec, Reply } from '../contracts/wire/model';
import type { InlineImage } from '../contracts/wire/outcome';
import type { ToolSummary } from '../contracts/wire/plan';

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

export interface ReplyOptions extends Watchers {
  signal: AbortSignal;
}

/** Who is told of a reply while it is written. */
export interface Watchers {
  /** Called with the text of the reply so far, each time it grows. */
  onText?: (text: string) => void;
  /** These two are called with only what is new. */
  onThinking?: (more: string) => void;
  onArguments?: (call: { id: string; name: string }, more: string) => void;
}

/** A connection to one provider. Make one with `anthropic()`, `openai()` or `aiSdk()`. */
export interface Model {
  readonly spec: ModelSpec;
  /** Whether `reply` sends a message's `documents`. If not, the model is told that it was not shown them. */
  readonly takesDocuments?: boolean;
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
  /** For a failure that may be the model's own fault: the reply that it counts as if it keeps happening. */
  readonly ifRepeated: Reply | undefined;

  constructor(message: string, options: { retryable: boolean; retryAfterMs?: number; ifRepeated?: Reply }) {
    super(message);
    this.retryable = options.retryable;
    this.retryAfterMs = options.retryAfterMs;
    this.ifRepeated = options.ifRepeated;
  }
}

/** By mark, since a config loader can give the user's code a second copy of this class. */
export function isModelError(value: unknown): value is ModelError {
  return typeof value === 'object' && value !== null && MARK in value;
}
