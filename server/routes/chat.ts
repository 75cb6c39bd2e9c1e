import { z } from 'zod';
import type { RunHandle } from '../../client';
import { messageCursor } from '../../contracts/rules/cursor';
import type { Message } from '../../contracts/wire/conversation';
import type { Access } from '../caller';
import { type Branch, Chat } from '../chat/chat';
import { isSaid, replyIdOf, toUiMessages, type UiMessage, uiIdOf, uiMessage } from '../chat/messages';
import { type ChatStream, respond } from '../chat/respond';
import { badRequest, notFound } from '../errors';
import { knownAgent, type Route, route, type Services } from '../route';
import * as shapes from '../schemas';
import { withoutModelText } from './runs';

const CHAT_PATH = '/api/chat/{agent}/{chat}';

const chatOf = ({ access, params: { agent = '', chat = '' } }: Services): Chat => new Chat(access, agent, chat);

async function existing(services: Services): Promise<Branch> {
  const branch = await chatOf(services).head();
  if (!branch) throw notFound('chat');
  return branch;
}

export const CHAT_ROUTES: Route[] = [
  route({
    method: 'post',
    path: '/api/chat/{agent}',
    summary: "The AI SDK's chat protocol: a message, an edit, a regeneration, or decisions and answers.",
    body: z.looseObject({
      id: z.string().min(1),
      messages: z.array(uiMessage).min(1),
      trigger: z.string().optional(),
      messageId: z.string().nullish(),
    }),
    gives: 'events',
    async handle({ body: { id, messages, trigger, messageId }, ...services }) {
      const { access, params } = services;
      const chat = new Chat(access, await knownAgent(services, params.agent ?? ''), id);
      const last = messages.at(-1) as UiMessage;
      if (last.role === 'assistant') {
        const branch = await chat.head();
        if (!branch) throw notFound('chat');
        const ended = await decide(access, branch, last);
        return respond(services, { ...(await latestReply(branch)), messageId: last.id, ended });
      }
      if (last.role !== 'user') throw badRequest("The last message must be the user's or the assistant's.");
      const again = trigger === 'regenerate-message' ? await chat.regenerate(last.id) : undefined;
      const { branch, after } = again ? { branch: again, after: '0' } : await chat.submit(last, messageId === last.id);
      return respond(services, { run: branch.run, after, messageId: replyIdOf(last.id, branch.number) });
    },
  }),
  route({
    method: 'get',
    path: CHAT_PATH,
    summary: "A chat's messages, for a page that has just loaded. A reply that is under way is left to the stream.",
    gives: z.object({ run: z.string(), messages: z.array(uiMessage) }),
    async handle(services) {
      const { run, info, number } = await existing(services);
      const transcript = await run.transcript();
      const messages = toUiMessages(info.guardsAnswers ? await withPassedAnswers(run, transcript) : transcript, number);
      if (!info.endedAt && messages.at(-1)?.role === 'assistant') messages.pop();
      return { run: run.id, messages };
    },
  }),
  route({
    method: 'get',
    path: `${CHAT_PATH}/stream`,
    summary: 'The reply that is under way, from its start. 204 when there is none.',
    gives: 'events',
    async handle(services) {
      const branch = await chatOf(services).head();
      return branch && !branch.info.endedAt
        ? respond(services, await latestReply(branch))
        : new Response(null, { status: 204 });
    },
  }),
  route({
    method: 'post',
    path: `${CHAT_PATH}/stop`,
    summary: 'Cancel the reply that is under way. Disconnecting alone does not.',
    body: shapes.nothing,
    gives: shapes.nothing,
    handle: async (services) => (await existing(services)).run.cancel(),
  }),
];

async function latestReply({ run, number }: Branch): Promise<ChatStream> {
  const said = (await run.transcript()).findLast(isSaid);
  return {
    run,
    after: said?.id ? messageCursor(said.id) : '0',
    messageId: replyIdOf(said ? uiIdOf(said) : 'start', number),
  };
}

/** Carries out the decisions and answers in a message, and gives the waits that they are for. A repeat changes nothing. */
async function decide(access: Access, branch: Branch, { parts }: UiMessage): Promise<string[]> {
  const { run, after } = await latestReply(branch);
  const open = new Set((await run.waits()).map(({ id }) => id));
  const shown: string[] = [];
  for await (const event of run.events({ after, follow: false })) {
    if (event.type !== 'approval' && (event.type !== 'wait' || event.kind !== 'question')) continue;
    const { id } = event;
    const { approval, output } =
      parts.find((part) => part.approval?.id === id || [event.call, id].includes(part.toolCallId ?? '')) ?? {};
    if (event.type === 'approval' ? approval?.approved === undefined : output === undefined) continue;
    shown.push(id);
    if (!open.has(id)) continue;
    if (event.type === 'wait') await run.answer(id, String(Object(output).answer ?? output), { by: access.by });
    else if (approval?.approved) await run.approve(id, { by: access.approver });
    else await run.deny(id, { by: access.approver, reason: approval?.reason });
  }
  if (!shown.length) throw badRequest('The last message holds no decision and no answer. Send a message of the user.');
  return shown;
}

/** Under an answer guardrail, the model's words are only those that passed. */
async function withPassedAnswers(run: RunHandle, transcript: Message[]): Promise<Message[]> {
  const answers = new Map<number, string>();
  for await (const event of run.events({ follow: false }))
    if (event.type === 'answer') answers.set(event.turn, event.text);
  return transcript.map((message) => {
    const text = message.role === 'assistant' && answers.get(message.turn);
    return text ? { ...message, content: [{ type: 'text', text }] } : withoutModelText(message);
  });
}
