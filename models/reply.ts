// The parts of reading a reply that are the same for every provider.
import { type Block, callsIn } from '../contracts/conversation';
import type { Reply, Stop, Tokens } from '../contracts/model';
import { MAX } from '../contracts/sizes';
import { clip } from '../contracts/text';

export const ENDED_EARLY = 'the stream ended before the reply was complete.';
export const NO_EVENTS = 'the server answered without a stream of events. If this goes on, check the base URL.';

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
