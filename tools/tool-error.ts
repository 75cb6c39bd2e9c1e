import { type Duration, toMs } from '../contracts/rules/duration';

/** The options of `new ToolError`. */
export interface ToolErrorOptions {
  /** Try again. For a `once` tool this promises that nothing happened. */
  retryable?: boolean;
  /** Try again, no sooner than this. A number is milliseconds; digits alone or a date are a Retry-After header. */
  retryAfter?: Duration | Date;
  /** Data for the model to read with the message. It may hold images. */
  details?: unknown;
  cause?: unknown;
}

const MARK = Symbol.for('perdure.ToolError');

/** A failure that the tool understands and that left no effect. It ends the call unless it is made retryable. */
export class ToolError extends Error {
  override readonly name = 'ToolError';
  readonly [MARK] = true;
  readonly retryable: boolean;
  readonly retryAfterMs: number | undefined;
  readonly details: unknown;

  constructor(message: string, { retryable, retryAfter, details, cause }: ToolErrorOptions = {}) {
    super(message, { cause });
    this.retryable = retryable ?? retryAfter !== undefined;
    this.retryAfterMs = retryAfter === undefined ? undefined : readRetryAfter(retryAfter);
    this.details = details;
  }
}

function readRetryAfter(value: Duration | Date): number | undefined {
  if (typeof value === 'string' && /^\s*\d+(\.\d+)?\s*$/.test(value)) return Number(value) * 1000;
  try {
    return toMs(value as Duration, 'retryAfter');
  } catch {
    // An unreadable header must not hide the failure that came with it: the policy's own backoff applies.
    const wait = new Date(value).getTime() - Date.now();
    return wait > 0 ? wait : undefined;
  }
}

/** By mark, since a config loader can give the user's code a second copy of this class. */
export function isToolError(value: unknown): value is ToolError {
  try {
    return (value as ToolError)[MARK] === true;
  } catch {
    return false;
  }
}
