import type { Call } from './conversation';
import { isJsonObject, type Json, nestsDeeperThan } from './json';
import { MAX } from './sizes';
import { clip, messageOf } from './text';

/** Reads a call's arguments strictly. The SDKs' helpers close up cut JSON, which would run a call that nobody made. */
export function parseArguments(raw: string, finished: boolean): Pick<Call, 'input' | 'malformed'> {
  const malformed = (error: string) => ({
    input: {},
    malformed: { raw: clip(raw, MAX.errorChars), error: clip(error, MAX.errorChars) },
  });
  if (!raw.trim()) return finished ? { input: {} } : malformed('The reply ended before the arguments began.');
  let input: unknown;
  try {
    input = JSON.parse(raw);
  } catch (error) {
    return malformed(messageOf(error));
  }
  if (!isJsonObject(input)) return malformed('The arguments must be one JSON object.');
  if (nestsDeeperThan(input, MAX.depth)) return malformed(`The arguments nest deeper than ${MAX.depth} levels.`);
  // History would store 1e999 as null.
  if (holdsInfinity(input)) return malformed('The arguments hold a number that is too large to represent.');
  return { input };
}

function holdsInfinity(value: Json): boolean {
  if (typeof value === 'number') return !Number.isFinite(value);
  return typeof value === 'object' && value !== null && Object.values(value).some(holdsInfinity);
}
