import { isJsonObject, nestsDeeperThan } from '../contracts/rules/json';
import { MAX } from '../contracts/rules/sizes';
import { clip, messageOf } from '../contracts/rules/text';
import type { Call } from '../contracts/wire/conversation';
import { numberFault } from './json-numbers';

/**
 * Reads a call's arguments where they can mean only one thing. The SDKs' helpers close up cut JSON, which would run a
 * call that nobody made.
 */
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
  // Local servers send `null` for no arguments, and encode arguments twice.
  if (input === null) return { input: {} };
  if (typeof input === 'string' && /^\s*(\{|$)/.test(input)) return parseArguments(input, finished);
  if (!isJsonObject(input)) return malformed('The arguments must be one JSON object.');
  if (nestsDeeperThan(input, MAX.depth)) return malformed(`The arguments nest deeper than ${MAX.depth} levels.`);
  const fault = numberFault(raw);
  return fault ? malformed(fault) : { input };
}
