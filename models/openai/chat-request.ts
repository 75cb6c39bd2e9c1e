// Renders a conversation for Chat Completions.

import type { JsonObject } from '../../contracts/rules/json';
import { type Block, callsIn, textOf } from '../../contracts/wire/conversation';
import { isDocument } from '../../util/without-media';
import type { ConcededRequest } from '../quirks/concessions';
import { dataUrl, fileFields, type PlainTurn, plainTools, plainTurns, type UserPart } from '../turns';
import { isBlank, wellFormed } from '../wire';
import { nativeOwner, type OpenAISettings } from './settings';

export function chatRequest(request: ConcededRequest): JsonObject {
  const { spec, instructions, concessions } = request;
  const { maxTokensField = 'max_completion_tokens', effort, extra } = spec.settings as OpenAISettings;
  const tools = plainTools(request).map((tool) => ({ type: 'function', function: tool }));
  // An effort that the user chose is never overruled.
  const reasoningEffort = effort ?? (concessions.has('noReasoning') && 'none');
  const toMessage = (turn: PlainTurn): JsonObject => {
    if (turn.role === 'tool') return { role: 'tool', tool_call_id: turn.id, content: turn.text };
    if (turn.role === 'user') return { role: 'user', content: userContent(turn.parts) };
    const reply = assistantMessage(turn.content, nativeOwner(spec.id, 'chat'));
    return concessions.has('emptyReasoning') ? { reasoning_content: '', ...reply } : reply;
  };
  return wellFormed({
    stream_options: { include_usage: true },
    ...extra,
    model: spec.id,
    [maxTokensField]: spec.maxTokens,
    stream: true,
    ...(reasoningEffort && { reasoning_effort: reasoningEffort }),
    ...(tools.length > 0 && { tools }),
    messages: [
      ...(isBlank(instructions) ? [] : [{ role: 'system', content: instructions }]),
      ...plainTurns(request).map(toMessage),
    ],
  });
}

function userContent(parts: UserPart[]): string | JsonObject[] {
  if (parts.every((part) => typeof part === 'string')) return parts.join('\n\n');
  return parts.map((part): JsonObject => {
    if (typeof part === 'string') return { type: 'text', text: part };
    return isDocument(part)
      ? { type: 'file', file: fileFields(part) }
      : { type: 'image_url', image_url: { url: dataUrl(part) } };
  });
}

function assistantMessage(content: Block[], owner: string): JsonObject {
  const text = textOf(content);
  // Malformed arguments go back as `{}`: local servers parse them for their templates and would refuse the request.
  const calls = callsIn(content).map(({ id, name, input, native }) => ({
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(wellFormed(input)) },
    ...(native?.provider === owner && native.fields),
  }));
  const reasoning = content.find((block) => block.type === 'native' && block.provider === owner);
  return {
    ...(reasoning?.type === 'native' && reasoning.block),
    role: 'assistant',
    content: isBlank(text) ? null : text,
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}
