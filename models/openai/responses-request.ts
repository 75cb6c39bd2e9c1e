// Renders a conversation for the Responses API. Nothing is stored at OpenAI, so reasoning is carried in the request.

import type { JsonObject } from '../../contracts/rules/json';
import { listOf, mapOf } from '../../contracts/rules/json-schema';
import type { Block } from '../../contracts/wire/conversation';
import { isDocument } from '../../util/without-media';
import type { ConcededRequest } from '../quirks/concessions';
import { dataUrl, fileFields, type PlainTurn, plainTools, plainTurns } from '../turns';
import { isBlank, wellFormed } from '../wire';
import { nativeOwner, type OpenAISettings } from './settings';

const CALL_ID = /^.{1,64}$/;
/** These refuse to be asked for encrypted reasoning. */
const NEVER_REASONS = /^(ft:)?(gpt-[34]|chatgpt-)/;

export function responsesRequest(request: ConcededRequest): JsonObject {
  const { spec, instructions } = request;
  const { effort, extra } = spec.settings as OpenAISettings;
  const owner = nativeOwner(spec.id, 'responses');
  // Strict tools would make every optional field required.
  const tools = plainTools(request).map((tool) => ({ type: 'function', ...tool, strict: false }));
  return wellFormed({
    ...extra,
    model: spec.id,
    max_output_tokens: spec.maxTokens,
    stream: true,
    store: false,
    ...(!NEVER_REASONS.test(spec.id) && { include: [...listOf(extra?.include), 'reasoning.encrypted_content'] }),
    ...(effort && { reasoning: { ...mapOf(extra?.reasoning), effort } }),
    ...(!isBlank(instructions) && { instructions }),
    ...(tools.length > 0 && { tools }),
    input: plainTurns(request, CALL_ID).flatMap((turn) => toItems(turn, owner)),
  });
}

function toItems(turn: PlainTurn, owner: string): JsonObject[] {
  if (turn.role === 'tool') return [{ type: 'function_call_output', call_id: turn.id, output: turn.text }];
  if (turn.role === 'user') {
    const content = turn.parts.map((part): JsonObject => {
      if (typeof part === 'string') return { type: 'input_text', text: part };
      if (isDocument(part)) return { type: 'input_file', ...fileFields(part) };
      return { type: 'input_image', image_url: dataUrl(part), detail: 'auto' };
    });
    return [{ role: 'user', content }];
  }
  const items = turn.content.flatMap((block) => outputItem(block, owner));
  // The API refuses reasoning that nothing follows, as in a reply that was cut off.
  return items.slice(0, items.findLastIndex((item) => item.type !== 'reasoning') + 1);
}

function outputItem(block: Block, owner: string): JsonObject[] {
  if (block.type === 'native') return block.provider === owner ? [block.block] : [];
  const own = block.native?.provider === owner ? block.native.fields : undefined;
  if (block.type === 'call') {
    const { id, name, input } = block;
    return [{ ...own, type: 'function_call', call_id: id, name, arguments: JSON.stringify(wellFormed(input)) }];
  }
  const content = [{ type: 'output_text', text: block.text, annotations: [] }];
  return [{ ...own, type: 'message', role: 'assistant', content }];
}
