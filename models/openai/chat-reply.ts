// Assembles a reply from Chat Completions chunks.

import type { JsonObject } from '../../contracts/rules/json';
import type { Block } from '../../contracts/wire/conversation';
import type { Tokens } from '../../contracts/wire/model';
import { parseArguments } from '../../util/parse-arguments';
import { ModelError, type Watchers } from '../model';
import { labelOf } from '../options';
import { addToCall, type CallDelta, type DraftCall } from '../quirks/call-deltas';
import { readFinishReason } from '../quirks/finish-reasons';
import { badCall, ENDED_EARLY, estimateTokens, NO_EVENTS, NO_TOKENS, type RawReply, toTokens } from '../reply';
import { nativeOwner, OPENAI } from './settings';

/** Mistral and some gateways send a list of parts in place of text. */
type Content = string | null | { type?: string; text?: string; thinking?: Content }[];

interface Delta {
  role?: string | null;
  content?: Content;
  refusal?: Content;
  reasoning_content?: Content;
  reasoning?: Content;
  /** OpenRouter's, which can be signed. */
  reasoning_details?: JsonObject[] | null;
  tool_calls?: CallDelta[] | null;
}

interface ChatUsage {
  prompt_tokens?: number;
  completion_tokens?: number;
  total_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number | null; cache_write_tokens?: number | null } | null;
}

export interface ChatChunk {
  id?: string;
  choices?: { delta?: Delta; finish_reason?: string | null; native_finish_reason?: string | null }[];
  usage?: ChatUsage | null;
}

const WORDS = ['content', 'refusal', 'reasoning_content', 'reasoning'] as const;

export async function readChatReply(
  chunks: AsyncIterable<ChatChunk>,
  body: JsonObject,
  { onText, onThinking, onArguments }: Watchers,
): Promise<RawReply> {
  const words = { content: '', refusal: '', reasoning_content: '', reasoning: '' };
  const details: JsonObject[] = [];
  const calls: DraftCall[] = [];
  let reason: string | undefined;
  let usage: ChatUsage | undefined;
  let endsInUsage = false;
  let reasoned = false;
  let hasReasoningField = false;
  let ids: ChatChunk['id'][] = [];
  for await (const chunk of chunks) {
    const { delta, finish_reason, native_finish_reason: upstream } = chunk.choices?.[0] ?? {};
    if (!reason && startsOver(chunk, ids)) throw new Error('the stream started over in mid-reply.');
    ids = [ids[1], chunk.id];
    for (const field of WORDS) words[field] += textIn(delta?.[field]);
    for (const detail of delta?.reasoning_details ?? []) addDetail(details, detail);
    onThinking?.(textIn(delta?.reasoning_content) || textIn(delta?.reasoning));
    for (const part of delta?.tool_calls ?? []) addToCall(calls, part, onArguments);
    if (delta?.content) onText?.(words.content);
    hasReasoningField ||= typeof delta?.reasoning_content === 'string';
    reasoned ||= Array.isArray(delta?.content) && delta.content.some((part) => part.thinking);
    // OpenRouter reports an upstream's malformed call as a plain stop or error.
    reason = (upstream && readFinishReason(upstream) === 'bad call' ? upstream : finish_reason) || reason;
    usage = chunk.usage ?? usage;
    endsInUsage = Boolean(chunk.usage) && !delta?.content && !delta?.tool_calls;
  }
  const id = String(body.model);
  if (!ids.length) throw new Error(NO_EVENTS);
  // Some gateways give no reason, but a last chunk of usage shows that they are done.
  reason ??= endsInUsage ? 'stop' : undefined;
  if (!reason) throw endedEarly(id, 'tools' in body);
  const stop = words.refusal ? 'refused' : readFinishReason(reason);
  if (stop === 'gave up') throw new Error(ENDED_EARLY);

  const provider = nativeOwner(id, 'chat');
  // Reasoning models need their thoughts back between the calls of one task. After an answer they are dead weight.
  const field = words.reasoning_content ? 'reasoning_content' : 'reasoning';
  const thoughts: JsonObject = {
    // With tools, DeepSeek wants the field back on every reply, if only empty.
    ...(hasReasoningField && 'tools' in body && { reasoning_content: '' }),
    ...(calls.length > 0 && words[field] && { [field]: words[field] }),
    ...(details.length > 0 && { reasoning_details: details }),
  };
  const content: Block[] = [
    ...(Object.keys(thoughts).length ? [{ type: 'native', provider, block: thoughts } as const] : []),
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
  return {
    content,
    stop,
    detail: words.refusal || reason,
    reasoned: reasoned || Boolean(words[field]) || details.length > 0,
    tokens: usage?.prompt_tokens
      ? tokensOf(usage)
      : { input: estimateTokens(body), output: estimateTokens([words, calls]) },
  };
}

function textIn(content: Content | undefined): string {
  if (typeof content === 'string') return content;
  return Array.isArray(content)
    ? content.map((part) => (/^(output_)?text$/.test(part.type ?? 'text') && part.text) || '').join('')
    : '';
}

/** The text of one detail streams in pieces, and goes back whole. */
function addDetail(details: JsonObject[], piece: JsonObject): void {
  const last = details.at(-1);
  const field = piece.type === 'reasoning.summary' ? 'summary' : 'text';
  if (!last || last.type !== piece.type || last.index !== piece.index || 'data' in piece) details.push({ ...piece });
  else
    for (const [name, value] of Object.entries(piece))
      last[name] = name === field ? `${last[name] ?? ''}${value ?? ''}` : value || (last[name] ?? value);
}

/** A role under a new id marks a second reply, unless this server changes the id on every chunk. */
function startsOver({ id, choices }: ChatChunk, [older, last]: ChatChunk['id'][]): boolean {
  return Boolean(choices?.[0]?.delta?.role && last && last === older && id !== last);
}

/** Ollama ends the stream without a word when it cannot parse a call. */
function endedEarly(id: string, hasTools: boolean): ModelError {
  const ifRepeated = hasTools ? badCall(ENDED_EARLY, NO_TOKENS) : undefined;
  return new ModelError(`${labelOf({ provider: OPENAI, id })}: ${ENDED_EARLY}`, { retryable: true, ifRepeated });
}

function tokensOf(usage: ChatUsage): Tokens {
  const { prompt_tokens: prompt = 0, completion_tokens: completion = 0, total_tokens: total = 0 } = usage;
  const cacheRead = usage.prompt_tokens_details?.cached_tokens ?? 0;
  const cacheWrite = usage.prompt_tokens_details?.cache_write_tokens ?? 0;
  // Gemini counts thinking in the total alone, and OpenAI in the completion too.
  const output = Math.max(completion, total - prompt);
  return toTokens({ input: prompt - cacheRead - cacheWrite, output, cacheRead, cacheWrite });
}
