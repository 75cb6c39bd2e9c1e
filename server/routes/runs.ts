import { z } from 'zod';
import type { RunInfo } from '../../client';
import { isCursor } from '../../contracts/rules/cursor';
import { callsIn, type Message } from '../../contracts/wire/conversation';
import { badRequest } from '../errors';
import { eventStream } from '../event-stream';
import { knownAgent, type Route, route, runRoute } from '../route';
import * as shapes from '../schemas';

export const RUN_ROUTES: Route[] = [
  route({
    method: 'post',
    path: '/api/runs',
    summary: 'Start a run. The same id again starts nothing.',
    body: z.strictObject({ ...shapes.taskFields, id: z.string().optional() }),
    gives: shapes.started,
    async handle({ body: { agent, task, history, id: chosen, ...asked }, ...services }) {
      const { access } = services;
      const options = { ...access.taskOptions(asked), task, history, id: chosen && access.ownId(chosen) };
      const { id, started } = await access.client.start(await knownAgent(services, agent), options);
      return { id, started };
    },
  }),
  route({
    method: 'get',
    path: '/api/runs',
    summary: 'A page of runs: the open ones, and then the latest to end.',
    query: z.strictObject({
      agent: z.string().optional(),
      status: shapes.phase.optional(),
      since: z.iso.datetime().optional(),
      label: shapes.labelFilter,
      limit: shapes.pageSize(50),
      after: z.string().optional(),
    }),
    gives: z.object({ runs: z.array(shapes.runInfo), next: z.string().optional() }),
    async handle({ access, query: { label, limit, since, ...filter } }) {
      const runs: RunInfo[] = [];
      for await (const run of access.client.list({
        ...filter,
        since: since ? new Date(since) : undefined,
        labels: access.labelsWith(label),
      })) {
        if (runs.length === limit) return { runs, next: runs.at(-1)?.id };
        runs.push(run);
      }
      return { runs };
    },
  }),
  runRoute({
    method: 'get',
    path: '',
    summary: 'One run, with its waits and, once it has ended, its result.',
    gives: shapes.runInfo.extend({ waits: z.array(shapes.wait), result: shapes.runResult.optional() }),
    async handle({ run, info }) {
      if (!info.endedAt) return { ...info, waits: await run.waits() };
      // A follow-up may have begun this instant, and would be waited for.
      const signal = AbortSignal.timeout(8000);
      return {
        ...info,
        waits: [],
        result: await run
          .result({ signal })
          .catch((error: unknown) => (signal.aborted ? undefined : Promise.reject(error))),
      };
    },
  }),
  runRoute({
    method: 'delete',
    path: '',
    summary: 'Erase a run, with its sub-agents and blobs.',
    query: z.strictObject({ cancel: shapes.flag, forks: shapes.flag }),
    gives: z.object({ runs: z.array(z.string()), executions: z.int(), blobsPending: z.boolean() }),
    handle: ({ run, query }) => run.delete(query),
  }),
  runRoute({
    method: 'get',
    path: '/result',
    summary: "Wait for a run's ending.",
    gives: shapes.runResult,
    handle: ({ run, request: { signal } }) => run.result({ signal }),
  }),
  runRoute({
    method: 'get',
    path: '/progress',
    summary: "A run's turns, usage and limits.",
    gives: shapes.progress,
    handle: ({ run }) => run.progress(),
  }),
  runRoute({
    method: 'get',
    path: '/transcript',
    summary: 'The conversation, as the model has it.',
    gives: z.object({ messages: z.array(shapes.jsonObject) }),
    async handle({ run, info, access }) {
      const messages = await run.transcript();
      return { messages: info.guardsAnswers && !access.may('inspect') ? messages.map(withoutModelText) : messages };
    },
  }),
  runRoute({
    method: 'get',
    path: '/events',
    summary: "A run's events, until it ends. Each id is a cursor, and Last-Event-ID is honoured.",
    query: z.strictObject({ after: z.string().optional(), follow: shapes.flag }),
    gives: 'events',
    handle({ run, request, query: { follow, ...query } }) {
      const after = request.headers.get('last-event-id') || query.after || '0';
      if (!isCursor(after)) throw badRequest('That is no cursor. Use the id of an event.');
      return eventStream(request, async function* (signal) {
        for await (const event of run.events({ after, follow, signal }))
          yield { id: event.cursor, data: JSON.stringify(event) };
      });
    },
  }),
  runRoute({
    method: 'post',
    path: '/messages',
    summary: 'Steer an open run, or continue an ended one. The same id again adds nothing.',
    body: z.strictObject({
      message: shapes.message,
      id: z.string().optional(),
      limits: shapes.limits.optional(),
      replan: z.boolean().optional(),
    }),
    gives: z.object({ cursor: z.string().optional() }),
    handle: ({ run, access, body: { message, ...options } }) =>
      run.send(message, { ...options, limits: access.allowed('limits', options.limits) }),
  }),
  runRoute({
    method: 'post',
    path: '/cancel',
    summary: 'Cancel a run.',
    body: shapes.nothing,
    gives: shapes.nothing,
    handle: ({ run }) => run.cancel(),
  }),
  runRoute({
    method: 'post',
    path: '/replan',
    summary: 'Move a run to its agent as that is deployed now.',
    body: shapes.nothing,
    gives: shapes.nothing,
    handle: ({ run }) => run.replan(),
  }),
  runRoute({
    method: 'post',
    path: '/limits',
    summary: "Set a run's limits.",
    body: shapes.limits,
    gives: shapes.nothing,
    handle: ({ run, access, body }) => run.raiseLimits(access.allowed('limits', body)),
  }),
  runRoute({
    method: 'post',
    path: '/fork',
    summary: 'Start a new run from a turn of this one.',
    body: z.strictObject({
      turn: z.int().min(0),
      id: z.string().optional(),
      message: shapes.message.optional(),
      mode: z.enum(['regenerate', 'edit']).optional(),
      limits: shapes.limits.optional(),
      replan: z.boolean().optional(),
    }),
    gives: shapes.started,
    async handle({ run, access, body }) {
      const { id, started } = await run.fork({
        ...body,
        id: body.id && access.ownId(body.id),
        limits: access.allowed('limits', body.limits),
      });
      return { id, started };
    },
  }),
];

export function withoutModelText(message: Message): Message {
  return message.role === 'assistant' ? { ...message, content: callsIn(message.content) } : message;
}
