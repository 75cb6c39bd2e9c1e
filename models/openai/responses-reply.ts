// Reads a reply from the Responses API's events. The last one holds all of it.

import type { JsonObject } from '../../contracts/rules/json';
import type { Block } from '../../contracts/wire/conversation';
import { parseArguments } from '../../util/parse-arguments';
import type { Watchers } from '../model';
import { readFinishReason } from '../quirks/finish-reasons';
import { ENDED_EARLY, estimateTokens, NO_EVENTS, type RawReply, toTokens } from '../reply';
import { nativeOwner } from './settings';

type OutputItem = {
  type: string;
  id?: string;
  status?: string;
  /** Of a message: `commentary` is said on the way, and `final_answer` is the answer. */
  phase?: string | null;
  content?: { text?: string; refusal?: string }[];
  encrypted_content?: string | null;
  call_id?: string;
  name?: string;
  arguments?: string;
};

interface FinalResponse {
  output?: OutputItem[];
  error?: { code?: string; message?: string } | null;
  incomplete_details?: { reason?: string } | null;
  usage?: {
    input_tokens: number;
    output_tokens: number;
    input_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  } | null;
}

export type ResponsesEvent =
  | { type: 'response.output_text.delta'; delta: string }
  | { type: 'response.reasoning_summary_text.delta' | 'response.reasoning_text.delta'; delta: string }
  | { type: 'response.function_call_arguments.delta'; item_id: string; delta: string }
  | { type: 'response.output_item.added'; item: OutputItem }
  | { type: 'response.output_item.done'; item: OutputItem }
  | { type: 'response.completed' | 'response.incomplete' | 'response.failed'; response: FinalResponse }
  | { type: 'error'; code?: string | null; message?: string };

export async function readResponsesReply(
  events: AsyncIterable<ResponsesEvent>,
  body: JsonObject,
  { onText, onThinking, onArguments }: Watchers,
): Promise<RawReply> {
  const done: OutputItem[] = [];
  const begun = new Map<string | undefined, OutputItem>();
  let text = '';
  let response: FinalResponse | undefined;
  let problem = NO_EVENTS;
  for await (const event of events) {
    problem = ENDED_EARLY;
    if (event.type === 'response.output_text.delta') {
      text += event.delta;
      onText?.(text);
    } else if (event.type === 'response.function_call_arguments.delta') {
      const { call_id: id, name } = begun.get(event.item_id) ?? {};
      if (id && name) onArguments?.({ id, name }, event.delta);
    } else if (event.type === 'response.reasoning_summary_text.delta' || event.type === 'response.reasoning_text.delta')
      onThinking?.(event.delta);
    else if (event.type === 'response.output_item.added') begun.set(event.item.id, event.item);
    else if (event.type === 'response.output_item.done') done.push(event.item);
    else if (event.type === 'response.completed' || event.type === 'response.incomplete') response = event.response;
    else if (event.type === 'response.failed' || event.type === 'error') {
      const { code, message = ENDED_EARLY } = (event.type === 'error' ? event : event.response.error) ?? {};
      throw Object.assign(new Error(message), { code });
    }
  }
  if (!response) throw new Error(problem);

  // Some gateways leave the items out of the last event.
  const items = response.output?.length ? response.output : done;
  const refusal = items.flatMap(({ content }) => content?.map((part) => part.refusal) ?? []).join('');
  const reason = response.incomplete_details?.reason ?? 'completed';
  const stop = refusal ? 'refused' : readFinishReason(reason);
  if (stop === 'gave up') throw new Error(ENDED_EARLY);

  const provider = nativeOwner(String(body.model), 'responses');
  const messages = items.filter(({ type }) => type === 'message');
  const isAnswered = messages.some(({ phase }) => phase === 'final_answer');
  const content = items.flatMap((item): Block[] => {
    const { type, id, phase, status } = item;
    const native = { provider, fields: { ...(id && { id }), ...(phase && { phase }) } };
    if (type === 'function_call') {
      const parsed = parseArguments(item.arguments ?? '', stop !== 'cut' || status === 'completed');
      return [{ type: 'call', id: item.call_id ?? '', name: item.name ?? '', ...parsed, native }];
    }
    if (type === 'message' && !(isAnswered && phase === 'commentary'))
      return [{ type: 'text', text: item.content?.map((part) => part.text).join('') ?? '', native }];
    // Sent back without its content, reasoning would be looked up in a store that never had it.
    if (type === 'reasoning' && !item.encrypted_content && !item.content?.length) return [];
    return [{ type: 'native', provider, block: item as JsonObject }];
  });

  const {
    input_tokens = estimateTokens(body),
    output_tokens = estimateTokens(items),
    input_tokens_details: cached,
  } = response.usage ?? {};
  const { cached_tokens: cacheRead = 0, cache_write_tokens: cacheWrite = 0 } = cached ?? {};
  return {
    content,
    // Commentary announces more work, and is no answer.
    stop: stop === 'end' && messages.at(-1)?.phase === 'commentary' ? 'calls' : stop,
    detail: refusal || reason,
    reasoned: items.some(({ type }) => type === 'reasoning'),
    tokens: toTokens({ input: input_tokens - cacheRead - cacheWrite, output: output_tokens, cacheRead, cacheWrite }),
  };
}
