// Renders a conversation for the Messages API. A longer conversation must render to a longer request with the same
// start: thinking blocks and the prompt cache are bound to what came before them.

import type { JsonObject } from '../../contracts/rules/json';
import type { Block, Message, NativeFields, ToolMessage } from '../../contracts/wire/conversation';
import { type InlineImage, outcomeText } from '../../contracts/wire/outcome';
import { isDocument, mediaOf } from '../../util/without-media';
import type { ModelRequest } from '../model';
import { BLANK_MESSAGE, isBlank, wellFormed, wireId, wireName } from '../wire';

export const ANTHROPIC = 'anthropic';

export interface AnthropicSettings {
  cache?: '5m' | '1h';
  effort?: string;
  serverTools?: JsonObject[];
  extra?: JsonObject;
}

type WireTurn = { role: 'user' | 'assistant'; content: JsonObject[] };

const ID = /^[\w-]+$/;

export function anthropicRequest({ spec, instructions, tools, messages }: ModelRequest): JsonObject {
  const { cache, effort, serverTools = [], extra } = spec.settings as AnthropicSettings;
  // The API wants one tool that is not deferred.
  const deferred = new Set(
    tools.every((tool) => tool.deferred) ? [] : tools.flatMap((t) => (t.deferred ? t.name : [])),
  );
  const definitions: JsonObject[] = tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    input_schema: inputSchema,
    ...(deferred.has(name) && { defer_loading: true }),
  }));
  const system = textBlocks(instructions);
  const turns = toTurns(messages, deferred);

  if (cache) {
    // The first mark is shared by all runs of the agent. A mark finds an earlier entry only within 20 blocks, which
    // one turn of parallel calls can pass, so the end of the previous request is marked as well as this one's.
    const shared = system[0] ?? definitions.findLast((tool) => !tool.defer_loading);
    const ends = turns.filter((turn) => turn.role === 'user').slice(-2);
    for (const block of [shared, ...ends.map((turn) => turn.content.at(-1))])
      if (block) block.cache_control = { type: 'ephemeral', ...(cache === '1h' && { ttl: cache }) };
  }
  return wellFormed({
    ...extra,
    model: spec.id,
    max_tokens: spec.maxTokens,
    stream: true,
    ...(effort && { output_config: { ...(extra?.output_config as JsonObject), effort } }),
    ...(system.length > 0 && { system }),
    ...(tools.length + serverTools.length > 0 && { tools: [...serverTools, ...definitions] }),
    messages: turns,
  });
}

function toTurns(messages: readonly Message<InlineImage>[], deferred: ReadonlySet<string>): WireTurn[] {
  const turns: WireTurn[] = [];
  const answered = answeredServerCalls(messages.flatMap((m) => (m.role === 'assistant' ? m.content : [])));
  const lastWords = messages.findLastIndex((message) => message.role === 'user');
  for (const [index, message] of messages.entries()) {
    if (message.role === 'assistant') {
      // A paused server call cannot be resumed once the user has spoken, and the API refuses one with no result.
      const blocks = index < lastWords ? withoutOpenServerCalls(message.content, answered) : message.content;
      const content = blocks.flatMap(assistantBlocks);
      // The API refuses a message that ends in thinking, as one that was cut off can.
      while (/thinking$/.test(String(content.at(-1)?.type))) content.pop();
      if (content.length) turns.push({ role: 'assistant', content });
      continue;
    }
    const content =
      message.role === 'tool' ? resultBlocks(message, deferred) : [...textBlocks(message.text), ...media(message)];
    const last = turns.at(-1);
    if (last?.role === 'user') last.content.push(...content);
    else turns.push({ role: 'user', content: content.length ? content : textBlocks(BLANK_MESSAGE) });
  }
  const rank = (block: JsonObject): number => (block.type === 'tool_result' ? 0 : 1);
  for (const turn of turns) turn.content.sort((a, b) => rank(a) - rank(b));
  return turns;
}

function assistantBlocks(block: Block): JsonObject[] {
  if (block.type === 'native') return block.provider === ANTHROPIC ? [block.block] : [];
  if (block.type === 'text') return textBlocks(block.text).map((text) => ({ ...text, ...ownFields(block.native) }));
  const { id, name, input, native } = block;
  return [{ type: 'tool_use', id: wireId(id, ID), name: wireName(name), input, ...ownFields(native) }];
}

function resultBlocks(message: ToolMessage<InlineImage>, deferred: ReadonlySet<string>): JsonObject[] {
  const result = {
    type: 'tool_result',
    tool_use_id: wireId(message.call, ID),
    ...(message.error && { is_error: true }),
  };
  const text = outcomeText(message);
  const blocks = [...textBlocks(text), ...media(message)];
  const loaded = message.error ? [] : [...new Set(message.loads)].filter((name) => deferred.has(name));
  // A result that holds tool references may hold nothing else, so its words follow the results.
  if (loaded.length)
    return [{ ...result, content: loaded.map((name) => ({ type: 'tool_reference', tool_name: name })) }, ...blocks];
  return [{ ...result, content: message.images?.length ? blocks : isBlank(text) ? '' : text }];
}

function textBlocks(text: string): JsonObject[] {
  return isBlank(text) ? [] : [{ type: 'text', text }];
}

function media(message: Message<InlineImage>): JsonObject[] {
  return mediaOf(message).map((medium) => ({
    ...(isDocument(medium) ? { type: 'document', ...(medium.name && { title: medium.name }) } : { type: 'image' }),
    source: { type: 'base64', media_type: medium.mediaType, data: medium.data },
  }));
}

function ownFields(native: NativeFields | undefined): JsonObject | undefined {
  return native?.provider === ANTHROPIC ? native.fields : undefined;
}

export function answeredServerCalls(blocks: readonly Block[]): Set<unknown> {
  return new Set(blocks.map((block) => block.type === 'native' && block.block.tool_use_id));
}

export function withoutOpenServerCalls(blocks: readonly Block[], answered: ReadonlySet<unknown>): Block[] {
  return blocks.filter(
    (block) => block.type !== 'native' || !/_tool_use$/.test(String(block.block.type)) || answered.has(block.block.id),
  );
}
