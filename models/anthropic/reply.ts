// Assembles a reply from the Messages API's raw stream events.

import { isJsonObject, type Json, type JsonObject } from '../../contracts/rules/json';
import type { Block } from '../../contracts/wire/conversation';
import type { Stop, Tokens } from '../../contracts/wire/model';
import { parseArguments } from '../../util/parse-arguments';
import type { Watchers } from '../model';
import { ENDED_EARLY, NO_EVENTS, type RawReply, toTokens } from '../reply';
import { ANTHROPIC, answeredServerCalls, withoutOpenServerCalls } from './request';

type WireUsage = Record<string, unknown>;

interface WireEnding {
  stop_reason?: string | null;
  stop_details?: { category?: string | null; explanation?: string | null } | null;
}

export type AnthropicEvent =
  | { type: 'message_start'; message: WireEnding & { content?: JsonObject[]; usage?: WireUsage } }
  | { type: 'content_block_start'; index: number; content_block: JsonObject }
  | { type: 'content_block_delta'; index: number; delta: JsonObject }
  | { type: 'content_block_stop'; index: number }
  | { type: 'message_delta'; delta: WireEnding; usage?: WireUsage }
  | { type: 'message_stop' };

interface WirePart {
  block: JsonObject;
  json: string;
  finished: boolean;
}

interface Draft {
  parts: WirePart[];
  text: string;
  ending: WireEnding;
  usage: WireUsage;
}

const STOPS = new Map<string, Stop>([
  ['end_turn', 'end'],
  ['stop_sequence', 'end'],
  ['tool_use', 'calls'],
  ['max_tokens', 'cut'],
  ['model_context_window_exceeded', 'cut'],
  ['pause_turn', 'paused'],
  ['compaction', 'paused'],
  ['refusal', 'refused'],
  ['schema_enforcement_failed', 'discarded'],
]);

export async function readAnthropicReply(
  events: AsyncIterable<AnthropicEvent>,
  { onText, onThinking, onArguments }: Watchers,
): Promise<RawReply> {
  let draft: Draft | undefined;
  let complete = false;
  // The stream is read to its end, since leaving early would close a connection that can be used again.
  for await (const event of events) {
    const before = draft?.text;
    if (event.type === 'message_start') {
      // A second start means that a gateway began again, and what came before is void.
      const { content = [], usage, ...ending } = event.message;
      const parts = content.map((block) => ({ block, json: '', finished: true }));
      draft = { parts, text: '', ending, usage: { ...usage } };
      complete = false;
    } else if (event.type === 'message_stop') complete = true;
    else if (draft) apply(draft, event);
    if (draft?.text && draft.text !== before) onText?.(draft.text);
    if (event.type !== 'content_block_delta') continue;
    const { thinking, partial_json: json } = event.delta;
    const { type, id, name } = draft?.parts[event.index]?.block ?? {};
    if (typeof thinking === 'string') onThinking?.(thinking);
    if (typeof json === 'string' && type === 'tool_use') onArguments?.({ id: String(id), name: String(name) }, json);
  }
  if (!draft) throw new Error(NO_EVENTS);
  if (!complete || !draft.ending.stop_reason) throw new Error(ENDED_EARLY);
  return finish(draft, draft.ending.stop_reason);
}

function apply(draft: Draft, event: AnthropicEvent): void {
  const outOfOrder = (): never => {
    throw new Error('the stream lost part of the reply.');
  };
  if (event.type === 'content_block_start') {
    if (event.index !== draft.parts.length) outOfOrder();
    draft.parts.push({ block: event.content_block, json: '', finished: false });
    if (event.content_block.type !== 'text') return;
    if (draft.text && draft.parts.at(-2)?.block.type !== 'text') draft.text += '\n\n';
    draft.text += event.content_block.text ?? '';
  } else if (event.type === 'content_block_delta') {
    grow(draft.parts[event.index] ?? outOfOrder(), event.delta);
    if (event.delta.type === 'text_delta') draft.text += event.delta.text;
  } else if (event.type === 'content_block_stop') {
    (draft.parts[event.index] ?? outOfOrder()).finished = true;
  } else if (event.type === 'message_delta') {
    if (event.delta.stop_reason) draft.ending = event.delta;
    // Counts are totals so far, and null where nothing has changed.
    for (const [name, count] of Object.entries(event.usage ?? {})) draft.usage[name] = count ?? draft.usage[name];
  }
}

function grow(part: WirePart, { type, ...delta }: JsonObject): void {
  const { block } = part;
  if (type === 'input_json_delta') part.json += delta.partial_json ?? '';
  else if (type === 'citations_delta')
    block.citations = [...((block.citations ?? []) as Json[]), delta.citation ?? null];
  // Every other kind (text, thinking, signature, compaction) extends the block's field of the same name.
  else
    for (const [field, more] of Object.entries(delta))
      if (typeof more === 'string') block[field] = `${block[field] ?? ''}${more}`;
}

function finish({ parts, ending, usage }: Draft, reason: string): RawReply {
  const stop = STOPS.get(reason) ?? 'unknown';
  const blocks = parts.flatMap(toBlocks);
  const content = stop === 'cut' ? withoutOpenServerCalls(blocks, answeredServerCalls(blocks)) : blocks;
  const { category, explanation } = ending.stop_details ?? {};
  const refusal = [category, explanation].filter(Boolean).join(': ');
  const reasoned = parts.some(({ block }) => /thinking$/.test(String(block.type)));
  return { content, stop, detail: stop === 'refused' ? refusal : reason, reasoned, tokens: tokensOf(usage) };
}

function toBlocks({ block, json, finished }: WirePart): Block[] {
  if (block.type === 'text') {
    const { type, text, ...rest } = block;
    return [{ type, text: String(text ?? ''), ...nativeFields(rest) }];
  }
  if (block.type === 'thinking' && !block.signature) return [];
  if (!/tool_use$/.test(String(block.type))) return [{ type: 'native', provider: ANTHROPIC, block }];

  // A block can arrive whole, with its arguments in place and no deltas.
  const given = JSON.stringify(block.input ?? {});
  const parsed = parseArguments(json || (given === '{}' ? '' : given), finished);
  if (block.type !== 'tool_use')
    return parsed.malformed ? [] : [{ type: 'native', provider: ANTHROPIC, block: { ...block, input: parsed.input } }];
  const { type: _type, input: _input, id, name, ...rest } = block;
  return [{ type: 'call', id: String(id ?? ''), name: String(name ?? ''), ...parsed, ...nativeFields(rest) }];
}

/** Leaves out fields that only state the default, which nearly every block has and history would store twice. */
function nativeFields(rest: JsonObject): Pick<Block & { type: 'text' }, 'native'> {
  const isDefault = ([field, value]: [string, Json]): boolean =>
    value === null ||
    (Array.isArray(value) && !value.length) ||
    (field === 'caller' && isJsonObject(value) && value.type === 'direct');
  const fields = Object.entries(rest).filter((entry) => !isDefault(entry));
  return fields.length ? { native: { provider: ANTHROPIC, fields: Object.fromEntries(fields) } } : {};
}

function tokensOf(usage: WireUsage): Tokens {
  // The totals leave out server-side compaction, which is billed too.
  const steps =
    Array.isArray(usage.iterations) && usage.iterations.length ? (usage.iterations as WireUsage[]) : [usage];
  const sum = (name: string): number => steps.reduce((total, step) => total + Number(step[name] ?? 0), 0);
  return toTokens({
    input: sum('input_tokens'),
    output: sum('output_tokens'),
    cacheRead: sum('cache_read_input_tokens'),
    cacheWrite: sum('cache_creation_input_tokens'),
  });
}
