// Collects the parts that an AI SDK language model streams. Its provider package has already read the wire.

import type { JsonObject } from '../../contracts/rules/json';
import { mapOf } from '../../contracts/rules/json-schema';
import type { Block } from '../../contracts/wire/conversation';
import type { Stop } from '../../contracts/wire/model';
import { parseArguments } from '../../util/parse-arguments';
import type { Watchers } from '../model';
import { readFinishReason } from '../quirks/finish-reasons';
import { ENDED_EARLY, estimateTokens, type RawReply, toTokens } from '../reply';

interface Finish {
  type: 'finish';
  finishReason: { unified: string; raw?: string };
  usage: {
    inputTokens: { total?: number; noCache?: number; cacheRead?: number; cacheWrite?: number };
    outputTokens: { total?: number };
  };
}

type ContentPart = { providerMetadata?: JsonObject } & (
  | { type: `${'text' | 'reasoning'}-${'start' | 'delta' | 'end'}`; id: string; delta?: string }
  | { type: 'tool-call'; toolCallId: string; toolName: string; input: string; providerExecuted?: boolean }
  | { type: 'custom'; kind: string }
);

type InputPart =
  | { type: 'tool-input-start'; id: string; toolName: string; providerExecuted?: boolean }
  | { type: 'tool-input-delta'; id: string; delta: string };

export type StreamPart = ContentPart | InputPart | Finish | { type: 'error'; error: unknown };

/** A part of the reply: the event that began it, with all the text and metadata that followed. */
interface Collected {
  first: ContentPart;
  text: string;
  metadata?: JsonObject;
}

const STOPS: Record<string, Stop | undefined> = {
  stop: 'end',
  'tool-calls': 'calls',
  length: 'cut',
  'content-filter': 'refused',
};

export async function readAiSdkReply(
  stream: AsyncIterable<StreamPart>,
  { body, provider }: { body: JsonObject; provider: string },
  { onText, onThinking, onArguments }: Watchers,
): Promise<RawReply> {
  const collected: Collected[] = [];
  const open = new Map<string, Collected>();
  const toolOf = new Map<string, string>();
  let text = '';
  let finish: Finish | undefined;
  for await (const part of stream) {
    if (part.type === 'error') throw part.error;
    if (part.type === 'finish') finish = part;
    else if (part.type === 'tool-input-start') {
      if (!part.providerExecuted) toolOf.set(part.id, part.toolName);
    } else if (part.type === 'tool-input-delta') {
      const name = toolOf.get(part.id);
      if (name) onArguments?.({ id: part.id, name }, part.delta);
    } else if (part.type === 'custom' || (part.type === 'tool-call' && !part.providerExecuted))
      collected.push({ first: part, text: '', metadata: part.providerMetadata });
    else if ('id' in part && /^(text|reasoning)-(start|delta|end)$/.test(part.type)) {
      const key = part.type.replace(/\w+$/, part.id);
      let block = open.get(key);
      if (!block || part.type.endsWith('start')) {
        block = { first: part, text: '' };
        collected.push(block);
        open.set(key, block);
      }
      block.text += part.delta ?? '';
      for (const [name, fields] of Object.entries(part.providerMetadata ?? {}))
        block.metadata = { ...block.metadata, [name]: { ...mapOf(block.metadata?.[name]), ...mapOf(fields) } };
      if (part.type === 'reasoning-delta') onThinking?.(part.delta ?? '');
      if (part.type !== 'text-delta') continue;
      text += part.delta;
      onText?.(text);
    }
  }
  const { unified = '', raw } = finish?.finishReason ?? {};
  const foreign = raw ? readFinishReason(raw) : 'gave up';
  const stop = foreign === 'bad call' ? foreign : (STOPS[unified] ?? foreign);
  if (!finish || stop === 'gave up') throw new Error(ENDED_EARLY);

  const { inputTokens, outputTokens } = finish.usage;
  const { total = estimateTokens(body), cacheRead = 0, cacheWrite = 0 } = inputTokens;
  const { noCache: input = total - cacheRead - cacheWrite } = inputTokens;
  return {
    content: collected.map((part) => toBlock(part, provider, stop !== 'cut')),
    stop,
    detail: raw,
    reasoned: collected.some(({ first }) => first.type.startsWith('reasoning')),
    tokens: toTokens({ input, output: outputTokens.total ?? estimateTokens(collected), cacheRead, cacheWrite }),
  };
}

function toBlock({ first, text, metadata }: Collected, provider: string, finished: boolean): Block {
  // Metadata holds signatures, which go back as options. JSON drops the fields that are undefined.
  const fields = metadata && (JSON.parse(JSON.stringify(metadata)) as JsonObject);
  const native = fields && { native: { provider, fields } };
  if (first.type === 'tool-call')
    return {
      type: 'call',
      id: first.toolCallId,
      name: first.toolName,
      ...parseArguments(first.input, finished),
      ...native,
    };
  if (first.type.startsWith('text')) return { type: 'text', text, ...native };
  const part: JsonObject = first.type === 'custom' ? { type: 'custom', kind: first.kind } : { type: 'reasoning', text };
  return { type: 'native', provider, block: { ...part, ...(fields && { providerOptions: fields }) } };
}
