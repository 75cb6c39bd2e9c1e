// A conversation in the plainest form, which APIs other than Anthropic's and local chat templates all take.

import type { JsonObject, JsonSchema } from '../contracts/rules/json';
import { type Block, callsIn, type InlineDocument, textOf } from '../contracts/wire/conversation';
import { outcomeText } from '../contracts/wire/outcome';
import { type Medium, mediaOf } from '../util/without-media';
import type { ConcededRequest } from './quirks/concessions';
import { portableSchema } from './quirks/schemas';
import { BLANK_MESSAGE, isBlank, shortName, wireId } from './wire';

export type UserPart = string | Medium;

/** Ids and names are ready to be sent. */
export type PlainTurn =
  | { role: 'user'; parts: UserPart[] }
  | { role: 'assistant'; content: Block[] }
  | { role: 'tool'; id: string; name: string; text: string; failed: boolean };

const ID = /^.{1,40}$/;

/** These APIs cannot defer a tool, so a deferred one joins the end of the list once it is loaded. */
export function plainTools({
  tools,
  messages,
  concessions,
}: ConcededRequest): { name: string; description: string; parameters: JsonSchema }[] {
  const deferred = new Map(tools.filter((tool) => tool.deferred).map((tool) => [tool.name, tool]));
  const loaded = new Set(messages.flatMap((message) => ('loads' in message && message.loads) || []));
  const offered = [
    ...tools.filter((tool) => !tool.deferred),
    ...[...loaded].flatMap((name) => deferred.get(name) ?? []),
  ];
  return offered.map(({ name, description, inputSchema }) => ({
    name: shortName(name),
    description,
    parameters: portableSchema(inputSchema, concessions.has('plainSchemas')),
  }));
}

/** What the user's side says between two replies becomes one turn, behind the results, with the results' images. */
export function plainTurns({ messages, concessions }: ConcededRequest, acceptedId = ID): PlainTurn[] {
  const turns: PlainTurn[] = [];
  const names = new Map<string, string>();
  let parts: UserPart[] = [];
  const endUserTurn = (): void => {
    if (!parts.length) return;
    if (turns.at(-1)?.role === 'tool' && concessions.has('replyAfterResults'))
      turns.push({ role: 'assistant', content: [{ type: 'text', text: 'I have the results.' }] });
    turns.push({ role: 'user', parts });
    parts = [];
  };
  for (const message of messages) {
    if (message.role === 'assistant') {
      const calls = callsIn(message.content);
      if (!calls.length && isBlank(textOf(message.content))) continue;
      for (const { id, name } of calls) names.set(id, shortName(name));
      endUserTurn();
      const content = message.content.map((block) =>
        block.type === 'call' ? { ...block, id: wireId(block.id, acceptedId), name: shortName(block.name) } : block,
      );
      turns.push({ role: 'assistant', content });
    } else if (message.role === 'tool') {
      const id = wireId(message.call, acceptedId);
      const name = names.get(message.call) ?? '';
      turns.push({ role: 'tool', id, name, text: outcomeText(message), failed: Boolean(message.error) });
      if (message.images?.length) parts.push(`Images from call ${id}:`, ...message.images);
    } else {
      parts.push(...(isBlank(message.text) ? [] : [message.text]), ...mediaOf(message));
      if (!parts.length && turns.at(-1)?.role !== 'tool') parts.push(BLANK_MESSAGE);
    }
  }
  endUserTurn();
  return turns;
}

export const dataUrl = ({ mediaType, data }: Medium): string => `data:${mediaType};base64,${data}`;

/** OpenAI's fields for a PDF. It wants a name. */
export const fileFields = (document: InlineDocument): JsonObject => ({
  filename: document.name ?? 'document.pdf',
  file_data: dataUrl(document),
});
