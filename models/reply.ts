// The parts of reading a reply that are the same for every provider.
import { type Block, type Call, callsIn } from '../contracts/conversation';
import { isJsonObject, type Json, nestsDeeperThan } from '../contracts/json';
import type { Reply, Stop, Tokens } from '../contracts/model';
import { MAX } from '../contracts/sizes';
import { clip, messageOf } from '../contracts/text';

export const ENDED_EARLY = 'the stream ended before the reply was complete.';
export const NO_EVENTS = 'the server answered without a stream of events. If this goes on, check the base URL.';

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

export function toTokens(counts: { [Kind in keyof Tokens]?: number | null }): Tokens {
  const count = (value: unknown): number => (typeof value === 'number' && value > 0 ? value : 0);
  const cacheRead = count(counts.cacheRead);
  const cacheWrite = count(counts.cacheWrite);
  return {
    input: count(counts.input),
    output: count(counts.output),
    ...(cacheRead > 0 && { cacheRead }),
    ...(cacheWrite > 0 && { cacheWrite }),
  };
}

export function toReply(content: Block[], stop: Stop, tokens: Tokens, detail?: string): Reply {
  return {
    content: content.filter((block) => isKept(block, stop)),
    // Local servers and gateways report a plain ending after calls.
    stop: stop === 'end' && callsIn(content).length ? 'calls' : stop,
    ...(detail && { detail: clip(detail, MAX.errorChars) }),
    tokens,
  };
}

function isKept(block: Block, stop: Stop): boolean {
  if (stop === 'discarded') return false;
  if (block.type === 'text') return block.text !== '';
  return stop !== 'refused' && stop !== 'unknown';
}
