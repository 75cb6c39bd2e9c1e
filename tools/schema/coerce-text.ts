import { type Json, nestsDeeperThan } from '../../contracts/rules/json';
import { MAX } from '../../contracts/rules/sizes';
import { inexactNumbers, isExact } from '../../util/json-numbers';

/** The `format` that marks an integer as a point in time, with the milliseconds in its unit. */
const EPOCH_UNITS = new Map<unknown, number>([
  ['unix-time', 1000],
  ['unix-time-ms', 1],
]);

/** The value that `text` spells, or `undefined` when it spells none or reading it would lose something. */
export function coerceText(text: string, formats: unknown[]): Json | undefined {
  if (text === 'true' || text === 'false') return text === 'true';
  if (/^\s*[[{]/.test(text)) return readJson(text);
  const unit = formats.map((format) => EPOCH_UNITS.get(format)).find(Boolean);
  return readNumber(text) ?? (unit && readInstant(text, unit));
}

function readNumber(text: string): number | undefined {
  // Leading zeros belong to codes such as "007", which are no numbers.
  if (!/^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(text) || text.length > 400) return undefined;
  const number = Number(text);
  const exact = Math.abs(number) <= Number.MAX_SAFE_INTEGER && isExact(text);
  return exact ? number || 0 : undefined;
}

function readJson(text: string): Json | undefined {
  try {
    const value = JSON.parse(text) as Json;
    return inexactNumbers(text).length || nestsDeeperThan(value, MAX.depth) ? undefined : value;
  } catch {
    return undefined;
  }
}

function readInstant(text: string, unit: number): number | undefined {
  const [, day] = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d(:\d\d(\.\d{1,3}0*)?)?(Z|[+-]\d\d:?\d\d)$/.exec(text) ?? [];
  // Date.parse reads 30 February as a day in March.
  if (!day || !new Date(day).toJSON()?.startsWith(day)) return undefined;
  const count = Date.parse(text) / unit;
  return Number.isInteger(count) ? count : undefined;
}
