// Renders a conversation for Chat Completions, in the plainest form, which local servers' chat templates also take.
import { type AssistantMessage, callsIn, type Message, textOf } from '../contracts/conversation';
import type { JsonObject } from '../contracts/json';
import { type InlineImage, outcomeText } from '../contracts/outcome';
import type { ModelRequest, OfferedTool } from './model';
import { BLANK_MESSAGE, isBlank, wellFormed, wireId, wireName } from './wire';

export const OPENAI = 'openai';

export interface OpenAISettings {
  maxTokensField?: 'max_tokens' | 'max_completion_tokens';
  effort?: string;
  extra?: JsonObject;
}

type Part = { type: 'text'; text: string } | { type: 'image_url'; image_url: { url: string } };

const ID = /^.{1,40}$/;

/** Many servers speak this API, and one refuses the fields of another, so native data goes back to its model alone. */
export function nativeOwner(id: string): string {
  return `${OPENAI}:${id}`;
}

export function openaiRequest({ spec, instructions, tools, messages }: ModelRequest): JsonObject {
  const { maxTokensField = 'max_completion_tokens', effort, extra } = spec.settings as OpenAISettings;
  const functions = offered(tools, messages).map(({ name, description, inputSchema }) => ({
    type: 'function',
    function: { name, description, parameters: { properties: {}, ...inputSchema } },
  }));
  return wellFormed({
    stream_options: { include_usage: true },
    ...extra,
    model: spec.id,
    [maxTokensField]: spec.maxTokens,
    stream: true,
    ...(effort && { reasoning_effort: effort }),
    ...(functions.length > 0 && { tools: functions }),
    messages: [
      ...(isBlank(instructions) ? [] : [{ role: 'system', content: instructions }]),
      ...toMessages(messages, nativeOwner(spec.id)),
    ],
  });
}

/** This API cannot defer a tool, so a deferred one joins the end of the list once it is loaded. */
function offered(tools: readonly OfferedTool[], messages: readonly Message<InlineImage>[]): OfferedTool[] {
  const deferred = new Map(tools.filter((tool) => tool.deferred).map((tool) => [tool.name, tool]));
  const loaded = new Set(messages.flatMap((message) => ('loads' in message && message.loads) || []));
  return [...tools.filter((tool) => !tool.deferred), ...[...loaded].flatMap((name) => deferred.get(name) ?? [])];
}

function toMessages(messages: readonly Message<InlineImage>[], owner: string): JsonObject[] {
  const rendered: JsonObject[] = [];
  // What the user's side says between two replies, sent as one message behind the results.
  let parts: Part[] = [];
  const endUserTurn = (): void => {
    const texts = parts.flatMap((part) => (part.type === 'text' ? part.text : []));
    if (parts.length)
      rendered.push({ role: 'user', content: texts.length < parts.length ? parts : texts.join('\n\n') });
    parts = [];
  };
  for (const message of messages) {
    if (message.role === 'assistant') {
      const reply = assistantMessage(message, owner);
      if (!reply) continue;
      endUserTurn();
      rendered.push(reply);
    } else if (message.role === 'tool') {
      const id = wireId(message.call, ID);
      rendered.push({ role: 'tool', tool_call_id: id, content: outcomeText(message) });
      // A tool message can hold only text.
      if (message.images?.length) parts.push({ type: 'text', text: `Images from call ${id}:` }, ...images(message));
    } else {
      if (!isBlank(message.text)) parts.push({ type: 'text', text: message.text });
      parts.push(...images(message));
      if (!parts.length && rendered.at(-1)?.role !== 'tool') parts.push({ type: 'text', text: BLANK_MESSAGE });
    }
  }
  endUserTurn();
  return rendered;
}

function assistantMessage({ content }: AssistantMessage, owner: string): JsonObject | undefined {
  const text = textOf(content);
  // Malformed arguments go back as `{}`: local servers parse them for their templates and would refuse the request.
  const calls = callsIn(content).map(({ id, name, input, native }) => ({
    id: wireId(id, ID),
    type: 'function',
    function: { name: wireName(name), arguments: JSON.stringify(wellFormed(input)) },
    ...(native?.provider === owner && native.fields),
  }));
  if (!calls.length) return isBlank(text) ? undefined : { role: 'assistant', content: text };
  const reasoning = content.find((block) => block.type === 'native' && block.provider === owner);
  return {
    ...(reasoning?.type === 'native' && reasoning.block),
    role: 'assistant',
    content: isBlank(text) ? null : text,
    tool_calls: calls,
  };
}

function images(message: { images?: InlineImage[] }): Part[] {
  return (message.images ?? []).map(({ mediaType, data }) => ({
    type: 'image_url',
    image_url: { url: `data:${mediaType};base64,${data}` },
  }));
}
