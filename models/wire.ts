// What every provider demands of a request. Open runs resend their conversations, so none of these can change.
import { isJsonObject } from '../contracts/rules/json';
import { fingerprint } from '../contracts/rules/text';

/** Stands in for a blank message where leaving it out would leave the model nothing to answer. */
export const BLANK_MESSAGE = '(empty message)';

export function isBlank(text: string): boolean {
  // Servers count a few control characters as white space that JavaScript does not.
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are the point
  return !/[^\s\x1c-\x1f\x85]/.test(text);
}

/** `id` if the provider accepts it, or else a stand-in that is the same on every request. */
export function wireId(id: string, accepted: RegExp): string {
  return accepted.test(id) ? id : `call_${fingerprint(id)}`;
}

/** A model can invent a name that the API then refuses to read back. */
export function wireName(name: string): string {
  return name.slice(0, 128).replace(/[^\w-]/g, '_') || 'unnamed';
}

/** A name of at most 64 characters, which is all that most APIs take. */
export function shortName(name: string): string {
  return name.length <= 64 ? wireName(name) : `${wireName(name).slice(0, 49)}_${fingerprint(name)}`;
}

/** `value` without lone surrogates, for which the APIs refuse a whole request. Only what holds one is copied. */
export function wellFormed<Value>(value: Value): Value {
  if (isWellFormed(value)) return value;
  if (typeof value === 'string') return value.toWellFormed() as Value;
  if (Array.isArray(value)) return value.map(wellFormed) as Value;
  return Object.fromEntries(
    Object.entries(value as object).map(([key, item]) => [key.toWellFormed(), wellFormed(item)]),
  ) as Value;
}

function isWellFormed(value: unknown): boolean {
  if (typeof value === 'string') return value.isWellFormed();
  if (Array.isArray(value)) return value.every(isWellFormed);
  return !isJsonObject(value) || Object.keys(value).every((key) => key.isWellFormed() && isWellFormed(value[key]));
}
