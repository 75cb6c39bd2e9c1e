// The paths that a call can take.
import { agentTool, ToolError } from 'perdure';
import { scriptedModel } from 'perdure/testing';
import { z } from 'zod';
import { agent, call, calls, done, fail, hang, nextApproval, quick, tool } from '../support/runs';
import { until } from '../support/until';
import type { Scenarios } from './scenario';

const work = (more = {}) => tool('work', { retry: quick, ...more });
const pay = (more = {}) => tool('pay', { effect: 'once', settle: 10, retry: quick, ...more });
const gate = (more = {}) => tool('gate', { needsApproval: true, ...more });
const broken = () => fail('It is down.');
const bad = call('work', { n: 'many' });
const times = (count, step) => Array(count).fill(step);
const by = 'tester';

export const CALLS: Scenarios = {
  plain: () => ({
    agent: agent([call('work'), calls(call('work', { n: 1 }), call('solo'), call('work', { n: 2 })), done], {
      tools: [work(), tool('solo', { alone: true })],
    }),
    shows: ['tool:work@1', 'tool:solo@1'],
  }),
  'mixed-turn': () => {
    const helper = agent(times(2, calls(call('pay', { n: 7 }), call('work'))).concat(done), {
      name: 'helper',
      tools: [pay({ key: ({ n }) => n }), work()],
    });
    const mixed = [1, 2, 3].flatMap((n) => [call('work', { n }), call('pay', { n }), call('gate', { n })]);
    const more = [call('helper', { task: 'Pay.' }), call('pay', { n: 1 }), call('wire'), call('send')];
    return {
      agent: agent([calls(...mixed, ...more), done], {
        tools: [
          work(),
          pay({ key: ({ n }) => n }),
          gate(),
          tool('wire', { effect: 'once', needsApproval: true }),
          tool('send', { effect: 'once' }),
          agentTool(helper),
        ],
        parallelCalls: 2,
      }),
      async steer({ run }) {
        await until(async () => (await run.approvals()).length === 4);
        await Promise.all((await run.approvals()).map(({ id }) => run.approve(id, { by })));
      },
      shows: ['tool:wire@1', 'tool:send@1', 'tool:gate@1'],
    };
  },
  'mixed-turn-unhurried': () => {
    const helper = agent([done], { name: 'helper' });
    const mixed = [1, 2].flatMap((n) => [call('pay', { n }), call('gate', { n }), call('work', { n })]);
    return {
      agent: agent([calls(call('helper', { task: 'Rest.' }), ...mixed), done], {
        tools: [work(), pay(), gate({ needsApproval: ({ n }) => n === 2 }), agentTool(helper)],
        compensate: true,
      }),
      steer: async ({ run }) => run.approve((await nextApproval(run)).id, { by, input: { n: 5 } }),
      shows: ['edited_arguments'],
    };
  },
  'invalid-calls': () => ({
    agent: agent([calls(call('wrok'), bad), bad, done], { tools: [work()], corrections: 1 }),
    shows: ['UNKNOWN_TOOL', 'VALIDATION_FAILED', 'CORRECTIONS_EXHAUSTED'],
  }),
  'invalid-call-fails': () => ({
    agent: agent([bad], { tools: [work()], onInvalidCall: 'fail' }),
    status: 'failed',
    shows: ['onInvalidCall'],
  }),
  repair: () => ({
    agent: agent([bad, done], {
      tools: [work()],
      onInvalidCall: { repairWith: scriptedModel([call('work', { n: 2 })], { id: 'mender' }) },
    }),
    shows: ['agent:repair', 'repaired_arguments'],
  }),
  retry: () => ({
    agent: agent([calls(call('work'), call('slow')), done], {
      tools: [
        work({ run: (_, { attempt }) => (attempt < 3 ? broken() : 'ok') }),
        tool('slow', { run: hang, timeout: 300, retry: { maximumAttempts: 1 } }),
      ],
    }),
    shows: ['"attempts":3', 'TIMED_OUT'],
  }),
  fallback: () => ({
    agent: agent([call('work'), done], { tools: [work({ run: broken, fallback: 'stale' })] }),
    shows: ['agent:fallback'],
  }),
  'once-keys': () => ({
    agent: agent([calls(call('pay'), call('pay'), call('send')), calls(call('pay', { n: 1 }), call('send')), done], {
      tools: [pay({ key: () => 'one' }), tool('send', { effect: 'once', run: broken })],
    }),
    shows: ['REPEATED_CALL', 'An earlier call for the same action'],
  }),
  'once-reconcile': () => {
    const answers = [() => ({ applied: false }), () => fail(new ToolError('No answer.'))];
    const reconcile = () => answers.shift()?.() ?? { applied: true, result: 'found late' };
    return {
      agent: agent([call('pay'), call('pay'), done], { tools: [pay({ run: broken, reconcile })] }),
      shows: ['agent:reconcile', 'OUTCOME_UNKNOWN', 'found late'],
    };
  },
  compensation: () => ({
    agent: agent([calls(call('pay'), call('work')), { stop: 'unknown' }], {
      tools: [pay({ compensate: () => null }), work({ compensate: broken })],
      compensate: true,
    }),
    status: 'failed',
    shows: ['agent:compensate'],
  }),
  approval: () => ({
    agent: agent([call('gate'), call('gate', { n: 1 }), call('gate', { n: 2 }), call('hurried'), done], {
      tools: [gate(), tool('hurried', { needsApproval: true, approvalTimeout: 200 })],
    }),
    options: { worker: { onApproval: () => null } },
    async steer({ run }) {
      await run.approve((await nextApproval(run)).id, { by });
      const { id } = await nextApproval(run);
      // Refused, but only after a check that history holds.
      await run.approve(id, { by, input: { n: 'many' } }).catch(() => undefined);
      await run.approve(id, { by, input: { n: 9 } });
      await run.deny((await nextApproval(run)).id, { by, reason: 'Not today.' });
    },
    shows: ['agent:notify', 'edited_arguments', 'Not today.', 'before the deadline'],
  }),
  reapproval: () => ({
    agent: agent([call('gate')], { tools: [gate()] }),
    async steer({ run, deploy }) {
      const { id } = await nextApproval(run);
      await deploy(agent([done], { tools: [gate({ input: z.object({ tip: z.int().default(5) }) })] }));
      await run.approve(id, { by });
      await run.approve((await nextApproval(run)).id, { by: 'second tester' });
    },
    shows: ['second tester'],
  }),
  'unavailable-tool': () => ({
    agent: agent([call('gate')], { tools: [gate(), work({ taskQueue: 'nobody' })], unavailableAfter: '1s' }),
    async steer({ run, deploy }) {
      const { id } = await nextApproval(run);
      await deploy(agent([calls(call('gate'), call('work')), done]));
      await run.approve(id, { by });
    },
    shows: ['agent:check', 'TOOL_UNAVAILABLE'],
  }),
  'limited-tool': () => {
    const run = () => new Promise((resolve) => setTimeout(resolve, 2500, 'ok'));
    return {
      agent: agent([calls(call('work', { n: 1 }), call('work', { n: 2 })), done], {
        tools: [work({ concurrency: 1, run })],
        unavailableAfter: '1s',
      }),
      shows: ['agent:check'],
    };
  },
  loop: () => ({
    agent: agent(times(7, call('work')), { tools: [work()] }),
    status: 'failed',
    shows: ['REPEATED_CALL', 'in a loop'],
  }),
  breaker: () => ({
    agent: agent([...times(2, call('work')), done], { tools: [work({ run: broken })], breaker: { failures: 1 } }),
    shows: ['is paused for'],
  }),
  'sub-agent': () => {
    const helper = agent([call('pay'), { text: 'Paid. '.repeat(200) }], {
      name: 'helper',
      tools: [pay({ key: () => 'one', needsApproval: true })],
    });
    return {
      agent: agent([call('helper', { task: 'Pay.' }), done], { tools: [agentTool(helper)], inlineBytes: 1000 }),
      steer: async ({ run }) => run.approve((await nextApproval(run)).id, { by }),
      shows: ['tool:pay@1', 'agent:store'],
    };
  },
  'sub-agent-cancelled': () => {
    const stuck = work({ run: hang });
    const helper = agent([call('pay'), call('work')], {
      name: 'helper',
      tools: [pay({ compensate: () => null }), stuck],
      compensate: true,
    });
    return {
      agent: agent([call('helper', { task: 'Pay.' })], { tools: [agentTool(helper)] }),
      steer: ({ run }) => until(() => stuck.ran.length).then(() => run.cancel()),
      status: 'cancelled',
      shows: ['CANCELLED', 'agent:compensate'],
    };
  },
};
