// The paths that a reply, or a whole run, can take.
import { ModelError } from 'perdure';
import { scriptedModel } from 'perdure/testing';
import { z } from 'zod';
import { agent, call, done, hang, nextApproval, tool } from '../support/runs';
import { until } from '../support/until';
import { codec } from './key';
import type { Scenarios } from './scenario';

const working = (script, more = {}) => agent(script, { tools: [tool('work')], ...more });
const thenAfterEnding = (act) => (started) => started.run.result().then(() => act(started));

/** A run whose `once` call never returns, until `stop` ends it and a message takes it up again. */
function interrupted(stop) {
  const reconcile = () => ({ applied: true, result: 'found late' });
  const pay = tool('pay', { effect: 'once', settle: 10, run: hang, reconcile });
  return {
    agent: agent([call('pay'), call('pay'), done], { tools: [pay] }),
    async steer(started) {
      await until(() => pay.ran.length);
      await stop(started);
      await started.run.result();
      await started.run.send('Go on.');
    },
    shows: ['agent:copy', 'found late'],
  };
}

export const RUNS: Scenarios = {
  send: () => ({
    agent: agent([call('gate'), done], { tools: [tool('gate', { needsApproval: true })] }),
    async steer({ run }) {
      const { id } = await nextApproval(run);
      await run.send('Be brief.');
      await run.approve(id, { by: 'tester' });
    },
    shows: ['Be brief.'],
  }),
  'follow-up': () => ({
    agent: agent([done, done]),
    steer: thenAfterEnding(({ run }) => run.send('And again.')),
    shows: ['agent:copy', 'And again.'],
  }),
  fork: () => ({
    agent: working([call('work'), done, done]),
    steer: thenAfterEnding(async ({ run }) => (await run.fork({ turn: 1, id: 'fork-copy', message: 'Or else?' })).id),
    shows: ['agent:copy'],
  }),
  cancel: () => interrupted(({ run }) => run.cancel()),
  terminated: () => interrupted(({ run, client }) => client.temporal.workflow.getHandle(run.id).terminate()),
  limits: () => ({
    agent: working([call('work'), done], { limits: { turns: 1 } }),
    steer: thenAfterEnding(({ run }) => run.raiseLimits({ turns: 2 })),
    shows: ['limit_reached'],
  }),
  failover: () => ({
    agent: agent([{ error: new ModelError('Overloaded.', { retryable: true }) }], {
      fallbackModels: [scriptedModel([done], { id: 'spare' })],
      failoverAttempts: 1,
    }),
    shows: ['"type":"failover"'],
  }),
  refusal: () => ({
    agent: agent([{ stop: 'refused' }], { fallbackModels: [scriptedModel([{ stop: 'refused' }], { id: 'spare' })] }),
    status: 'refused',
    shows: ['"type":"failover"'],
  }),
  'cut-reply': () => ({
    agent: working([{ ...call('work'), stop: 'cut' }, ...Array(3).fill({ text: 'la', stop: 'cut' })]),
    status: 'truncated',
    shows: ['hit the output limit'],
  }),
  pause: () => ({ agent: agent([{ text: 'Searching.', stop: 'paused' }, done]), shows: ['"turn":2'] }),
  'unusable-reply': () => ({
    agent: agent([{ stop: 'discarded' }, { text: 'Calling.', stop: 'calls' }, done]),
    shows: ['"turn":3'],
  }),
  output: () => ({
    agent: agent([{ text: '{"total":"many"}' }, { text: '{"total":3}' }], { output: z.object({ total: z.int() }) }),
    shows: ['agent:check-answer', '"turn":2'],
  }),
  compaction: () => {
    const crowded = { ...call('work'), tokens: { input: 9000, output: 0 } };
    const summary = { text: 'A summary.' };
    return {
      agent: working([crowded, summary, { stop: 'full' }, summary, done], { modelOptions: { contextWindow: 10_000 } }),
      shows: ['agent:compact'],
    };
  },
  'rollover-inline': () => ({
    agent: agent([call('pay'), call('pay'), done], {
      tools: [tool('pay', { effect: 'once', key: () => 'one' })],
      rollover: { events: 1 },
    }),
    shows: ['ContinuedAsNew', '"attempts":0'],
  }),
  'rollover-paged': () => ({
    agent: working([{ ...call('work'), text: 'x'.repeat(900_000) }, done], { rollover: { events: 1 } }),
    options: { task: 'x'.repeat(900_000) },
    shows: ['ContinuedAsNew', 'agent:copy agent:copy'],
  }),
  'paged-plan': () => ({
    agent: agent([done], {
      tools: Array.from({ length: 8 }, (_, n) => tool(`tool_${n}`, { description: 'x'.repeat(240_000) })),
    }),
    shows: ['agent:plan agent:plan'],
  }),
  'unpriced-limit': () => ({
    agent: agent([]),
    options: { limits: { dollars: 1 }, model: scriptedModel([], { price: { input: 1, output: 1 } }) },
    status: 'failed',
    shows: ['no full price'],
  }),
  encrypted: () => ({
    agent: working([call('work'), { stop: 'unknown' }]),
    options: { worker: { encryption: codec } },
    status: 'failed',
    shows: ['The details give the reason.'],
  }),
  tracing: () => ({
    agent: working([call('work'), done, done]),
    options: { worker: { tracing: { exporter: { export: (_, exported) => exported({ code: 0 }) } } } },
    steer: thenAfterEnding(({ run }) => run.send('And again.')),
    shows: ['agent:trace'],
  }),
};
