// The AI SDK's UI messages: what is read of those that a browser sends, and a run's transcript in their form.

import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Attachment, MessageInput } from '../../client';
import type { Json } from '../../contracts/rules/json';
import {
  callsIn,
  fileNames,
  type Message,
  type ToolMessage,
  textOf,
  type UserMessage,
} from '../../contracts/wire/conversation';
import { outcomeText } from '../../contracts/wire/outcome';
import { badRequest } from '../errors';

const part = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  url: z.string().optional(),
  filename: z.string().optional(),
  toolCallId: z.string().optional(),
  state: z.string().optional(),
  output: z.unknown().optional(),
  approval: z
    .looseObject({ id: z.string(), approved: z.boolean().optional(), reason: z.string().optional() })
    .optional(),
});
export const uiMessage = z.looseObject({
  id: z.string().min(1).max(200),
  role: z.enum(['system', 'user', 'assistant']),
  parts: z.array(part),
});
export type UiMessage = z.output<typeof uiMessage>;

/** A user's message, and the id that it is sent under. An edit keeps the browser's id, so this one covers its parts too. */
export function readUserMessage({ id, parts }: UiMessage): { input: MessageInput; id: string } {
  const input = parts.flatMap(({ type, text = '', url = '', filename }): (string | Attachment)[] => {
    if (type !== 'file') return type === 'text' ? [text] : [];
    const start = /^data:[^,]*;base64,/.exec(url)?.[0];
    if (!start) throw badRequest('Send each file as a data: URL. The server fetches no addresses.');
    return [{ data: url.slice(start.length), name: filename }];
  });
  return { input, id: `${id}#${createHash('sha256').update(JSON.stringify(input)).digest('hex').slice(0, 16)}` };
}

/** The browser's id of a message that the run has. */
export const uiIdOf = ({ id = '' }: UserMessage): string => id.replace(/#[0-9a-f]{16}$/, '');

/** The id of the assistant's message that answers a user's. Each branch of a chat has its own. */
export const replyIdOf = (uiId: string, branch: number): string => `${uiId}-reply-${branch}`;

export const isSaid = (message: Message): message is UserMessage => message.role === 'user' && !message.note;

export function outputOf(message: ToolMessage): { output: Json } | { errorText: string } {
  return message.error ? { errorText: outcomeText(message) } : { output: message.result };
}

/** A transcript as `useChat` takes it for its first messages. */
export function toUiMessages(messages: Message[], branch: number): UiMessage[] {
  const outcomes = new Map(messages.flatMap((message) => (message.role === 'tool' ? [[message.call, message]] : [])));
  const shown: UiMessage[] = [];
  for (const message of messages) {
    if (isSaid(message)) {
      const files = fileNames(message.files ?? []).map((name) => ({ type: 'data-attachment', data: { name } }));
      shown.push({
        id: uiIdOf(message) || `message-${shown.length}`,
        role: 'user',
        parts: [{ type: 'text', text: message.text }, ...files],
      });
    }
    if (message.role !== 'assistant') continue;
    const last = shown.at(-1);
    if (last?.role !== 'assistant')
      shown.push({ id: replyIdOf(last?.id ?? 'start', branch), role: 'assistant', parts: [] });
    const text = textOf(message.content);
    const calls = callsIn(message.content).map(({ id, name, input }) => {
      const outcome = outcomes.get(id);
      const state = !outcome ? 'input-available' : outcome.error ? 'output-error' : 'output-available';
      return { type: `tool-${name}`, toolCallId: id, state, input, ...(outcome && outputOf(outcome)) };
    });
    shown.at(-1)?.parts.push({ type: 'step-start' }, ...(text ? [{ type: 'text', text }] : []), ...calls);
  }
  return shown;
}
