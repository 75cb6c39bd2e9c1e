import { z } from 'zod';
import type { OpenAgent } from '../../index';
import { Tally } from '../../util/tool-stats';
import { notFound } from '../errors';
import { knownAgent, type Route, route } from '../route';
import * as shapes from '../schemas';

export const AGENT_ROUTES: Route[] = [
  route({
    method: 'get',
    path: '/api/info',
    summary: 'Who the caller is, and whether a worker polls.',
    gives: z.object({
      user: z.string(),
      namespace: z.string(),
      hasWorker: z.boolean(),
      temporalUi: z.string().optional(),
    }),
    async handle({ access, temporalUi }) {
      const { namespace } = access.client.temporal.options;
      return {
        user: access.by,
        namespace,
        hasWorker: await access.client.hasWorker(),
        temporalUi: access.may('inspect') ? temporalUi : undefined,
      };
    },
  }),
  route({
    method: 'get',
    path: '/api/agents',
    summary: 'The agents. A caller that may inspect them also gets their instructions and tools.',
    gives: z.object({ agents: z.array(z.looseObject({ name: z.string(), description: z.string().optional() })) }),
    async handle({ access, agents }) {
      const describe = (each: OpenAgent) => ({
        name: each.agent.name,
        description: each.agent.description,
        ...(access.may('inspect') && details(each)),
      });
      return { agents: ((await agents()) ?? []).map(describe) };
    },
  }),
  route({
    method: 'get',
    path: '/api/stats',
    summary: "How each tool's calls went in the latest runs.",
    query: z.strictObject({ agent: z.string().optional(), label: shapes.labelFilter, limit: shapes.pageSize(50) }),
    gives: z.object({
      runs: z.int(),
      tools: z.array(z.looseObject({ agent: z.string(), tool: z.string(), calls: z.int() })),
    }),
    async handle({ access, query: { agent, label, limit } }) {
      const { client } = access;
      const tally = new Tally();
      let runs = 0;
      for await (const info of client.list({ agent, labels: access.labelsWith(label) })) {
        if (!info.endedAt && !(await client.hasWorker(info.taskQueue))) continue;
        for await (const event of client.get(info.id).events({ follow: false }))
          if (event.type === 'outcome') tally.add(info.agent, event);
        if (++runs === limit) break;
      }
      return { runs, tools: tally.tools() };
    },
  }),
  route({
    method: 'get',
    path: '/api/schedules',
    summary: 'The schedules.',
    gives: z.object({
      schedules: z.array(z.looseObject({ id: z.string(), paused: z.boolean(), nextRuns: z.array(z.iso.datetime()) })),
    }),
    handle: async ({ access }) => ({
      schedules: (await access.client.schedules()).filter((each) => access.owns(each)),
    }),
  }),
  route({
    method: 'post',
    path: '/api/schedules',
    summary: 'Start runs on a schedule.',
    body: z.strictObject({
      ...shapes.taskFields,
      id: z.string(),
      cron: z.string().optional(),
      timezone: z.string().optional(),
      every: z.string().optional(),
    }),
    gives: z.object({ id: z.string() }),
    async handle({ body: { agent, ...body }, ...services }) {
      const { access } = services;
      const id = access.ownId(access.allowed('schedules', body.id));
      await access.client.schedule(await knownAgent(services, agent), { ...body, ...access.taskOptions(body), id });
      return { id };
    },
  }),
  route({
    method: 'delete',
    path: '/api/schedules/{schedule}',
    summary: 'Delete a schedule. The runs that it started go on.',
    gives: shapes.nothing,
    async handle({ access, params: { schedule = '' } }) {
      const ids = [access.ownId(schedule), schedule];
      const found = (await access.client.schedules()).find((each) => ids.includes(each.id) && access.owns(each));
      if (!found) throw notFound('schedule');
      await access.client.unschedule(access.allowed('schedules', found.id));
    },
  }),
];

function details({ agent, tools }: OpenAgent): object {
  return {
    model: agent.models[0].spec.id,
    instructions: agent.plan.instructions,
    computed: Boolean(agent.computed?.instructions),
    tools: tools.map(({ name, description, version, inputSchema, outputSchema, policy, delegate, ...tool }) => {
      const hooks = (['key', 'reconcile', 'compensate', 'fallback', 'needsApproval'] as const).filter(
        (hook) => tool[hook],
      );
      return { name, description, version, inputSchema, outputSchema, policy, delegate, hooks };
    }),
  };
}
