// Renders a conversation as the call options of an AI SDK language model, in version 3 or 4 of its specification.

import type { JsonObject } from '../../contracts/rules/json';
import type { Block } from '../../contracts/wire/conversation';
import type { ModelSpec } from '../../contracts/wire/model';
import type { ConcededRequest } from '../quirks/concessions';
import { plainTools, plainTurns, type UserPart } from '../turns';
import { isBlank, wellFormed } from '../wire';

/** Bedrock's rule, which is the strictest. */
const CALL_ID = /^[\w-]{1,64}$/;

/** Signatures are bound to the model that made them. */
export const nativeOwner = ({ provider, id }: ModelSpec): string => `${provider}:${id}`;

export function aiSdkRequest(request: ConcededRequest, version: string): JsonObject {
  const { spec, instructions } = request;
  const userPart = (part: UserPart): JsonObject => {
    if (typeof part === 'string') return { type: 'text', text: part };
    const { mediaType, data } = part;
    return { type: 'file', mediaType, data: version === 'v3' ? data : { type: 'data', data } };
  };
  const prompt: { role: string; content: JsonObject[] }[] = [];
  for (const turn of plainTurns(request, CALL_ID)) {
    if (turn.role === 'user') prompt.push({ role: 'user', content: turn.parts.map(userPart) });
    else if (turn.role === 'assistant')
      prompt.push({ role: 'assistant', content: turn.content.flatMap((block) => replyPart(block, nativeOwner(spec))) });
    else {
      // Gemini wants all results of a turn in one message.
      if (prompt.at(-1)?.role !== 'tool') prompt.push({ role: 'tool', content: [] });
      const output = { type: turn.failed ? 'error-text' : 'text', value: turn.text };
      prompt.at(-1)?.content.push({ type: 'tool-result', toolCallId: turn.id, toolName: turn.name, output });
    }
  }
  const tools = plainTools(request).map(({ parameters, ...tool }) => ({
    type: 'function',
    ...tool,
    inputSchema: parameters,
  }));
  return wellFormed({
    ...(spec.settings.extra as JsonObject),
    maxOutputTokens: spec.maxTokens,
    ...(tools.length > 0 && { tools }),
    prompt: [...(isBlank(instructions) ? [] : [{ role: 'system', content: instructions }]), ...prompt],
  });
}

function replyPart(block: Block, owner: string): JsonObject[] {
  if (block.type === 'native') return block.provider === owner ? [block.block] : [];
  const own = block.native?.provider === owner && { providerOptions: block.native.fields };
  if (block.type === 'text') return isBlank(block.text) ? [] : [{ type: 'text', text: block.text, ...own }];
  return [{ type: 'tool-call', toolCallId: block.id, toolName: block.name, input: block.input, ...own }];
}
