import type { EarlierMessage } from '../wire/conversation';
import type { Limits } from '../wire/plan';
import { type Duration, toMs } from './duration';
import { isJsonObject, jsonBytes } from './json';
import { formatBytes, MAX } from './sizes';

/** Each counts over the whole run, with its follow-ups, and is checked before every model call. */
export interface LimitOptions {
  /** Model replies. Default 100. */
  turns?: number;
  /** Input, output and cache tokens together. */
  tokens?: number;
  /**
   * Those tokens at each model's price. An agent whose model has no full price fails at start-up. A limit that is given
   * to a run of unknown cost stops it once, with that reason, and is then dropped.
   */
  dollars?: number;
  /** Calls that ran, those of sub-agents included. */
  toolCalls?: number;
  /** Time for which the run is open, waits included. It ends no wait, but nothing is retried past it. */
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
    throw new RangeError(`${what} is ${formatBytes(bytes)}, over the limit of ${formatBytes(limit)}. ${remedy}`);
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

/** Checks the id of a message, or the name of an event. */
export function assertName(what: string, name: unknown): asserts name is string {
  if (typeof name !== 'string' || !name.trim() || name.length > MAX.nameChars)
    throw new Error(`${what} must be text of 1 to ${MAX.nameChars} characters.`);
}

export function assertHistory(history: unknown, task: unknown): void {
  if (history === undefined) return;
  const shape = "history must be a list of { role: 'user' | 'assistant', text }";
  if (!Array.isArray(history)) throw new Error(`${shape}.`);
  for (const [index, message] of history.entries()) {
    const { role, text } = Object(message) as Partial<EarlierMessage>;
    if ((role !== 'user' && role !== 'assistant') || typeof text !== 'string')
      throw new Error(`${shape}, which history[${index}] is not.`);
  }
  assertFits('The task with its history', [task, history], MAX.historyBytes, 'Leave out the oldest messages.');
}

/** For attachments as a run stores them, which only input made by hand gets wrong. */
export function assertFiles(files: unknown): void {
  const isFile = (file: Partial<Record<string, unknown>> | null): boolean =>
    typeof file?.mediaType === 'string' && (typeof file.data === 'string' || Array.isArray(file.blobs));
  if (files !== undefined && !(Array.isArray(files) && files.every(isFile)))
    throw new Error('files must be a list of { mediaType, data }, with data as base64.');
}
