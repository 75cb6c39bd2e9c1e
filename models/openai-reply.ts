// Assembles a reply from Chat Completions chunks, which every compatible server writes a little differently.

import type { Block } from '../contracts/conversation';
import type { Json, JsonObject } from '../contracts/json';
import type { Reply, Stop, Tokens } from '../contracts/model';
import { parseArguments } from '../contracts/parse-arguments';
import type { ReplyOptions } from './model';
import { nativeOwner } from './openai-request';
import { ENDED_EARLY, NO_EVENTS, toReply, toTokens } from './reply';

interface CallDelta {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: Json };
  /** Where Gemini puts the signature that it wants back with the call. */
  extra_content?: Json;
}

type Words = 'content' | 'refusal' | 'reasoning_content' | 'reasoning';

interface Usage {
  prompt_tokens?: number;
  completion_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number | null; cache_write_tokens?: number | null } | null;
}

export interface Chunk {
  id?: string;
  choices?: {
    delta?: { [Field in Words]?: string | null } & { role?: string | null; tool_calls?: CallDelta[] | null };
    finish_reason?: string | null;
  }[];
  usage?: Usage | null;
}

interface DraftCall {
  index: CallDelta['index'];
  id: string;
  name: string;
  json: string;
  extra?: Json;
}

const STOPS = new Map<string, Stop>([
  ['stop', 'end'],
  ['eos', 'end'],
  ['tool_calls', 'calls'],
  ['length', 'cut'],
  ['model_length', 'cut'],
  ['content_filter', 'refused'],
]);
const GAVE_UP = ['error', 'abort', 'insufficient_system_resource'];

export async function readOpenAIReply(
  chunks: AsyncIterable<Chunk>,
  request: JsonObject,
  onText: ReplyOptions['onText'],
): Promise<Reply> {
  const words: Record<Words, string> = { content: '', refusal: '', reasoning_content: '', reasoning: '' };
  const calls: DraftCall[] = [];
  let reason: string | undefined;
  let usage: Usage | undefined;
  let ids: Chunk['id'][] = [];
  for await (const chunk of chunks) {
    const { delta, finish_reason } = chunk.choices?.[0] ?? {};
    if (!reason && startsOver(chunk, ids)) throw new Error('the stream started over in mid-reply.');
    ids = [ids[1], chunk.id];
    for (const field of Object.keys(words) as Words[])
      if (typeof delta?.[field] === 'string') words[field] += delta[field];
    for (const part of delta?.tool_calls ?? []) addToCall(calls, part);
    if (delta?.content) onText?.(words.content);
    reason = finish_reason || reason;
    usage = chunk.usage ?? usage;
  }
  if (!ids.length) throw new Error(NO_EVENTS);
  if (!reason || GAVE_UP.includes(reason)) throw new Error(ENDED_EARLY);

  const stop = words.refusal ? 'refused' : (STOPS.get(reason) ?? 'unknown');
  const provider = nativeOwner(String(request.model));
  // Reasoning models need their thoughts back between the calls of one task. After an answer they are dead weight.
  const field = words.reasoning_content ? 'reasoning_content' : 'reasoning';
  const thoughts: Block[] =
    calls.length && words[field] ? [{ type: 'native', provider, block: { [field]: words[field] } }] : [];
  const content: Block[] = [
    ...thoughts,
    { type: 'text', text: words.content },
    ...calls.map(
      (call): Block => ({
        type: 'call',
        id: call.id,
        name: call.name,
        ...parseArguments(call.json, stop !== 'cut' || call !== calls.at(-1)),
        ...(call.extra ? { native: { provider, fields: { extra_content: call.extra } } } : {}),
      }),
    ),
  ];
  const tokens = usage?.prompt_tokens
    ? tokensOf(usage)
    : { input: estimate(request), output: estimate([words, calls]) };
  return toReply(content, stop, tokens, stop === 'refused' || stop === 'unknown' ? words.refusal || reason : undefined);
}

/** A role under a new id marks a second reply, unless this server changes the id on every chunk. */
function startsOver({ id, choices }: Chunk, [older, last]: Chunk['id'][]): boolean {
  return Boolean(choices?.[0]?.delta?.role && last && last === older && id !== last);
}

/** Servers leave out ids or indexes, put every call at index 0, or repeat the name in each part of one call. */
function beginsAnother(known: DraftCall, { id, function: part }: CallDelta): boolean {
  if (!part?.name || !known.name) return false;
  if (id && known.id) return id !== known.id;
  const isWhole = known.json !== '' && !parseArguments(known.json, true).malformed;
  return part.name !== known.name || (isWhole && Boolean(part.arguments));
}

function addToCall(calls: DraftCall[], delta: CallDelta): void {
  const { index, id, extra_content } = delta;
  const { name, arguments: more } = delta.function ?? {};
  let call =
    index == null
      ? (calls.find((known) => id && known.id === id) ?? calls.at(-1))
      : calls.findLast((known) => known.index === index);
  if (!call || beginsAnother(call, delta)) {
    call = { index, id: '', name: '', json: '' };
    calls.push(call);
  }
  call.id ||= id ?? '';
  call.name ||= name ?? '';
  // llama.cpp has sent arguments as an object.
  call.json += typeof more === 'string' ? more : more == null ? '' : JSON.stringify(more);
  call.extra ??= extra_content;
}

function tokensOf({ prompt_tokens = 0, completion_tokens, prompt_tokens_details: details }: Usage): Tokens {
  const cacheRead = details?.cached_tokens ?? 0;
  const cacheWrite = details?.cache_write_tokens ?? 0;
  return toTokens({ input: prompt_tokens - cacheRead - cacheWrite, output: completion_tokens, cacheRead, cacheWrite });
}

/** For a server that reports no usage. Zero would switch off token limits and compaction without a word. */
function estimate(value: unknown): number {
  const anImage = 'x'.repeat(4000);
  return Math.ceil(JSON.stringify(value, (key, item: unknown) => (key === 'image_url' ? anImage : item)).length / 4);
}
