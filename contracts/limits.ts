import { type Duration, toMs } from './duration';
import { isJsonObject, jsonBytes } from './json';
import type { Limits } from './plan';
import { formatBytes, MAX } from './sizes';

/** Each counts over the whole run, with its follow-ups, and is checked before every model call. */
export interface LimitOptions {
  /** Model replies. Default 100. */
  turns?: number;
  /** Input, output and cache tokens together. */
  tokens?: number;
  dollars?: number;
  toolCalls?: number;
  /** Time for which the run is open. */
  time?: Duration;
}

const LIMIT_NAMES = ['turns', 'tokens', 'dollars', 'toolCalls', 'time'];

/** Checks limits and puts times in milliseconds. `owner` starts each error. */
export function toLimits(options: LimitOptions | undefined, owner: string): Partial<Limits> {
  const limits: Record<string, number> = {};
  for (const [name, given] of Object.entries(options ?? {})) {
    if (given === undefined) continue;
    if (!LIMIT_NAMES.includes(name))
      throw new Error(`${owner}: limits.${name} is no limit. Use ${LIMIT_NAMES.join(', ')}.`);
    const value: unknown = name === 'time' ? toMs(given, `${owner}: limits.time`) : given;
    if (typeof value !== 'number' || !(value > 0))
      throw new Error(`${owner}: limits.${name} must be a number above 0.`);
    // JSON cannot hold Infinity.
    limits[name] = Math.min(value, Number.MAX_SAFE_INTEGER);
  }
  return limits;
}

/** Throws when `value` is over `limit`, naming both sizes and the `remedy`. */
export function assertFits(what: string, value: unknown, limit: number, remedy: string): void {
  const bytes = jsonBytes(value);
  if (bytes > limit)
    throw new Error(`${what} is ${formatBytes(bytes)}, over the limit of ${formatBytes(limit)}. ${remedy}`);
}

/** Checks a task or a message. */
export function assertMessage(what: string, text: unknown): asserts text is string {
  if (typeof text !== 'string' || !text.trim()) throw new Error(`${what} must be text that is not blank.`);
  assertFits(what, text, MAX.messageBytes, 'Put the bulk in a file or a store that a tool can read.');
}

export function assertContext(context: unknown): void {
  if (context === undefined) return;
  if (!isJsonObject(context)) throw new Error('The context must be a JSON object.');
  assertFits('The context', context, MAX.contextBytes, 'Pass ids, and let tools look the rest up.');
}
