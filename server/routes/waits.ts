import { z } from 'zod';
import type { ReconcileOptions, RunInfo } from '../../client';
import type { RunResult, UnknownOutcome } from '../../contracts/wire/run';
import type { OpenWait } from '../../contracts/wire/wait';
import type { Access } from '../caller';
import { mayNotDecide } from '../errors';
import { type Route, route, runRoute } from '../route';
import * as shapes from '../schemas';

/** The inbox looks this far back for spent budgets and unknown outcomes. */
const INBOX_RUNS = 500;
/** It reads no further page once it has this many approvals and questions. */
const INBOX_WAITS = 1000;

export const WAIT_ROUTES: Route[] = [
  route({
    method: 'get',
    path: '/api/waits',
    summary: 'A page of the open waits in all runs.',
    query: z.strictObject({
      agent: z.string().optional(),
      kind: shapes.waitKind.optional(),
      label: shapes.labelFilter,
      limit: shapes.pageSize(200),
      after: z.string().optional(),
    }),
    gives: z.object({ waits: z.array(shapes.wait), next: z.string().optional() }),
    async handle({ access, query: { label, ...options } }) {
      const waits = await access.client.waits({ ...options, labels: access.labelsWith(label) });
      return { waits, next: waits.next };
    },
  }),
  route({
    method: 'get',
    path: '/api/inbox',
    summary:
      'What needs a person: approvals, questions, and the spent budgets and unknown outcomes of the latest runs.',
    gives: z.object({
      waits: z.array(shapes.wait),
      spent: z.array(shapes.runInfo),
      unknown: z.array(shapes.unknownOutcome),
    }),
    handle: ({ access }) => inbox(access),
  }),
  runRoute({
    method: 'get',
    path: '/waits',
    summary: "A run's open waits.",
    gives: z.object({ waits: z.array(shapes.wait) }),
    handle: async ({ run }) => ({ waits: await run.waits() }),
  }),
  runRoute({
    method: 'post',
    path: '/waits/{wait}/approve',
    summary: 'Let a call run, with other arguments if they are given.',
    body: z.strictObject({ input: shapes.jsonObject.optional() }),
    gives: shapes.nothing,
    handle: ({ run, access: { approver: by }, params: { wait = '' }, body }) => run.approve(wait, { ...body, by }),
  }),
  runRoute({
    method: 'post',
    path: '/waits/{wait}/deny',
    summary: 'Refuse a call.',
    body: z.strictObject({ reason: z.string().optional() }),
    gives: shapes.nothing,
    handle: ({ run, access: { approver: by }, params: { wait = '' }, body }) => run.deny(wait, { ...body, by }),
  }),
  runRoute({
    method: 'post',
    path: '/waits/{wait}/answer',
    summary: 'Answer a question.',
    body: z.strictObject({ text: z.string() }),
    gives: shapes.nothing,
    handle: ({ run, access: { by }, params: { wait = '' }, body }) => run.answer(wait, body.text, { by }),
  }),
  runRoute({
    method: 'post',
    path: '/waits/{wait}/expire',
    summary: 'End a wait as if its time had run out.',
    body: shapes.nothing,
    gives: shapes.nothing,
    async handle({ run, info, access, params: { wait = '' } }) {
      // An approval that expires is denied. A sub-agent's waits are listed with its root.
      if (!access.approves) {
        const open = await access.client.get(info.root ?? info.id).waits();
        if (!open.some(({ id, kind }) => id === wait && kind !== 'approval')) throw mayNotDecide();
      }
      return run.expire(wait);
    },
  }),
  runRoute({
    method: 'post',
    path: '/deliveries',
    summary: 'Give a call the result that it waits for.',
    body: z.strictObject({ name: z.string(), value: shapes.json.optional() }),
    gives: z.object({ status: z.enum(['delivered', 'held', 'repeated']) }),
    handle: async ({ run, access, body }) => ({
      status: await run.deliver(access.allowed('results', body.name), body.value),
    }),
  }),
  runRoute({
    method: 'get',
    path: '/unknown-outcomes',
    summary: 'The run-once calls that may or may not have taken effect.',
    gives: z.object({ outcomes: z.array(shapes.unknownOutcome) }),
    handle: async ({ run }) => ({ outcomes: await run.unknownOutcomes() }),
  }),
  runRoute({
    method: 'post',
    path: '/unknown-outcomes/{call}',
    summary: 'Say whether such a call took effect.',
    body: z.strictObject({ applied: z.boolean(), result: shapes.json.optional() }),
    gives: shapes.nothing,
    handle: ({ run, access, params: { call = '' }, body }) =>
      run.reconcile(call, { ...access.allowed('results', body), by: access.by } as ReconcileOptions),
  }),
];

/** Sleeps and events, however many, do not crowd these out. Oldest first. */
async function waitsForPeople({ client, caller: { labels } }: Access): Promise<OpenWait[]> {
  const found: OpenWait[] = [];
  let after: string | undefined;
  do {
    const page = await client.waits({ labels, after });
    found.push(...page.filter(({ kind }) => kind === 'approval' || kind === 'question'));
    after = page.next;
  } while (after && found.length < INBOX_WAITS);
  return found.sort((a, b) => a.requestedAt.localeCompare(b.requestedAt));
}

async function inbox(access: Access) {
  const { client, caller } = access;
  const waits = await waitsForPeople(access);
  const spent: (RunInfo & Pick<RunResult, 'limit'>)[] = [];
  const unknown: (UnknownOutcome & { root: string })[] = [];
  let read = 0;
  for await (const info of client.list({ labels: caller.labels })) {
    if (++read > INBOX_RUNS) break;
    if (info.root) continue;
    const run = client.get(info.id);
    // The listing lags, so the run may have gone on since.
    const result = info.status === 'limit_reached' && (await run.describe()).endedAt && (await run.result());
    if (result && result.status === 'limit_reached') spent.push({ ...info, limit: result.limit });
    if (info.unknownOutcomes && (await client.hasWorker(info.taskQueue)))
      unknown.push(...(await run.unknownOutcomes()).map((outcome) => ({ ...outcome, root: info.id })));
  }
  return { waits, spent, unknown };
}
