// The parts of reading a reply that are the same for every provider.

import { canonicalJson } from '../contracts/rules/json';
import { MAX } from '../contracts/rules/sizes';
import { clip } from '../contracts/rules/text';
import { type Block, callsIn, textOf } from '../contracts/wire/conversation';
import type { Reply, Stop, Tokens } from '../contracts/wire/model';
import type { OfferedTool } from './model';
import { afterThinking, holdsCall } from './quirks/markup';
import { isBlank, shortName } from './wire';

export const ENDED_EARLY = 'the stream ended before the reply was complete.';
export const NO_EVENTS = 'the server answered without a stream of events. If this goes on, check the base URL.';
export const NO_TOKENS: Tokens = { input: 0, output: 0 };

/** A reply as its API's reader found it. */
export interface RawReply {
  content: Block[];
  stop: Stop | 'bad call';
  /** The provider's own words on why it stopped. */
  detail?: string;
  /** The model reasoned, whether or not `content` keeps any of it. */
  reasoned: boolean;
  tokens: Tokens;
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

/** For a server that reports no usage. Zero would switch off token limits and compaction without a word. */
export function estimateTokens(value: unknown): number {
  const anImage = 'x'.repeat(4000);
  const isImage = (key: string, item: unknown): boolean => key === 'image_url' || Object(item).type === 'file';
  return Math.ceil(JSON.stringify(value, (key, item: unknown) => (isImage(key, item) ? anImage : item)).length / 4);
}

/** The reply of a model whose call the server could not read. */
export function badCall(cause: string, tokens: Tokens): Reply {
  const advice = `Your last tool call could not be read, so nothing was run. The server said: ${clip(cause, 500)}\nMake the call again, with one JSON object of arguments that fits the tool's schema.`;
  return { content: [], stop: 'discarded', detail: `Its tool call could not be read: ${cause}`, advice, tokens };
}

export function toReply({ stop, detail = '', tokens, ...raw }: RawReply, tools: readonly OfferedTool[]): Reply {
  if (stop === 'bad call') return badCall(detail, tokens);
  const content = withoutRepeats(withoutThinking(raw.content))
    .filter((block) => isKept(block, stop))
    .map((block) => withLongName(block, tools));
  const hasCalls = callsIn(content).length > 0;
  const text = textOf(content);
  const discard = (why: string, advice: string): Reply => ({
    content: [],
    stop: 'discarded',
    detail: why,
    advice,
    tokens,
  });

  if ((stop === 'end' || stop === 'calls') && !hasCalls) {
    if (holdsCall(text, tools))
      return discard(
        "It wrote a tool call as text. Check that the server parses this model's calls.",
        `Your last reply held a tool call as plain text, so nothing was run: ${clip(text, 500)}\nMake the call again, in the exact form for tool calls.`,
      );
    if (isBlank(text) && (raw.reasoned || !isBlank(textOf(raw.content))))
      return discard(
        'It gave reasoning alone.',
        'Your last reply held only reasoning, which nobody sees. Make a tool call, or give your final answer.',
      );
  }
  const isExplained = stop === 'refused' || stop === 'unknown' || stop === 'discarded';
  return {
    content,
    // Local servers and gateways report a plain ending after calls.
    stop: stop === 'end' && hasCalls ? 'calls' : stop,
    ...(detail && isExplained && { detail: clip(detail, MAX.errorChars) }),
    tokens,
  };
}

function withoutThinking(content: Block[]): Block[] {
  const first = content.find((block) => block.type === 'text');
  return content.map((block) => (block === first ? { ...first, text: afterThinking(first.text) } : block));
}

/** One id with the same arguments is one call. Some servers give different calls one id. */
function withoutRepeats(content: Block[]): Block[] {
  const seen = new Set<string>();
  return content.filter((block) => {
    if (block.type !== 'call' || !block.id) return true;
    const call = canonicalJson([block.id, block.name, block.input, block.malformed?.raw ?? null]);
    return !seen.has(call) && seen.add(call);
  });
}

function isKept(block: Block, stop: Stop): boolean {
  if (stop === 'discarded') return false;
  if (block.type === 'text') return block.text !== '';
  return stop !== 'refused' && stop !== 'unknown';
}

function withLongName(block: Block, tools: readonly OfferedTool[]): Block {
  if (block.type !== 'call') return block;
  return { ...block, name: tools.find(({ name }) => shortName(name) === block.name)?.name ?? block.name };
}
