// Assembles a reply from Chat Completions chunks, which every compatible server writes a little differently.
import type { Block } from '../contracts/conversation';
import type { Json, JsonObject } from '../contracts/json';
import type { Reply, Stop, Tokens } from '../contracts/model';
import type { ReplyOptions } from './model';
import { nativeOwner } from './openai-request';
import { parseArguments, toReply, toTokens } from './reply';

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
  let opening: Chunk | undefined;
  for await (const chunk of chunks) {
    const { delta, finish_reason } = chunk.choices?.[0] ?? {};
    if (delta?.role) {
      // Some servers repeat the role, and some change the id, on every chunk. A restart opens bare, as the first did.
      const bare = !delta.tool_calls?.length && !finish_reason && !Object.keys(words).some((f) => delta[f as Words]);
      if (opening && bare && chunk.id !== opening.id) throw new Error('the stream started over in mid-reply.');
      opening ??= chunk;
    }
    for (const field of Object.keys(words) as Words[])
      if (typeof delta?.[field] === 'string') words[field] += delta[field];
    for (const part of delta?.tool_calls ?? []) addToCall(calls, part);
    if (delta?.content) onText?.(words.content);
    reason = finish_reason || reason;
    usage = chunk.usage ?? usage;
  }
  if (!reason || GAVE_UP.includes(reason)) throw new Error('the stream ended before the reply was complete.');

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

function addToCall(calls: DraftCall[], { index, id, function: part, extra_content }: CallDelta): void {
  const { name, arguments: more } = part ?? {};
  let call = calls.findLast((known) => (index == null ? !id || known.id === id : known.index === index));
  // Ollama has sent every call whole, at index 0 and with no id; others repeat the name, or change the id, in each part.
  const isAnother = (known: DraftCall): boolean =>
    id && known.id && id !== known.id
      ? true
      : known.json
        ? Boolean(more) && !parseArguments(known.json, true).malformed
        : !id && (name !== known.name || index == null);
  if (!call && !name && index == null) call = calls.at(-1);
  if (!call || (name && call.name && isAnother(call))) {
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
