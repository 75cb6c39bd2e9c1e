// The paths that revision 2 added.
import { agentTool, ModelError, ToolError, waitFor } from 'perdure';
import { askTool, sleepTool } from 'perdure/tools';
import { agent, call, calls, done, fail, nextApproval, nextWait, quick, tool } from '../support/runs';
import { until } from '../support/until';
import type { Scenarios } from './scenario';

const gate = () => tool('gate', { needsApproval: true });

export const CHANGES: Scenarios = {
  replan: () => ({
    agent: agent([call('gate')], { tools: [gate()] }),
    async steer({ run, deploy }) {
      const { id } = await nextApproval(run);
      await deploy(agent([done], { instructions: 'New.', tools: [gate()] }));
      await run.replan();
      await run.approve(id, { by: 'tester' });
    },
    shows: ['"type":"replan"', 'ContinuedAsNew'],
  }),
  'settled-by-a-person': () => ({
    agent: agent([call('pay'), done, done], { tools: [tool('pay', { effect: 'once', run: () => fail('Lost.') })] }),
    async steer({ run }) {
      await run.result();
      await run.reconcile((await run.unknownOutcomes())[0].id, { applied: false, by: 'tester' });
      await run.result();
      await run.send('Go on.');
    },
    shows: ['"type":"reconciliation"'],
  }),
  'shared-keys': () => {
    const run = ({ n }) => [() => 'paid', () => fail('Lost.'), () => fail(new ToolError('No.'))][n]();
    const reconcile = () => fail('Down.');
    const sharing = { key: ({ n }) => n, keyScope: () => 'all', needsApproval: ({ n }) => n === 0 };
    const pay = tool('pay', { effect: 'once', settle: 10, retry: quick, run, reconcile, ...sharing });
    const all = calls(...[0, 1, 2].map((n) => call('pay', { n })));
    return {
      agent: agent([all, done, all, done], { tools: [pay] }),
      async steer({ run, client }) {
        await run.approve((await nextApproval(run)).id, { by: 'tester' });
        await run.result();
        return (await client.start('agent', { id: 'shared-keys-again', task: 'Go.' })).id;
      },
      keys: true,
      shows: ['agent:claim', 'OUTCOME_UNKNOWN'],
    };
  },
  waits: () => {
    const job = tool('job', { effect: 'once', run: ({ n }) => waitFor(`job-${n}`) });
    const all = calls(
      call('ask_user', { question: 'Why?' }),
      call('job', { n: 1 }),
      call('job', { n: 2 }),
      call('sleep', { seconds: 0.05 }),
    );
    return {
      agent: agent([call('gate'), all, call('sleep', { seconds: 9000 }), done], {
        tools: [gate(), job, askTool(), sleepTool()],
        parallelCalls: 1,
      }),
      options: { labels: { tenant: 'north' }, worker: { onWait() {} } },
      async steer({ run }) {
        await run.deliver('job-1', 1);
        await run.approve((await nextApproval(run)).id, { by: 'tester' });
        await run.answer((await nextWait(run, 'question')).id, 'Because.', { by: 'tester' });
        await until(async () => (await run.waits()).map(({ name }) => name).join() === 'job-2');
        await run.deliver('job-2', 2);
        await nextWait(run, 'sleep');
        await run.send('Wake up.', { id: 'first' });
      },
      shows: ['"how":"answered"', '"how":"delivered"', '"how":"expired"', '"how":"woken"'],
    };
  },
  guardrails: () => {
    const helper = agent([call('look'), done], { name: 'helper', tools: [tool('look')] });
    const guardrails = {
      message: (text) => (text === 'Bad.' ? { block: 'No.' } : undefined),
      call: ({ tool }) => (tool === 'gate' ? { block: 'No.' } : undefined),
      result: ({ text }) => ({ replace: `${text}!` }),
      answer: (text) => (text === 'Bad.' ? { block: 'No.' } : undefined),
    };
    const script = [calls(call('gate'), call('helper', { task: 'Look.' })), { text: 'Bad.' }, done];
    return {
      agent: agent(script, { tools: [gate(), agentTool(helper)], guardrails, instructions: () => 'Computed.' }),
      options: { task: 'Bad.', history: [{ role: 'user', text: 'Hello.' }] },
      async steer({ run }) {
        await run.result();
        await run.send(['Good.', { data: Buffer.from('%PDF-') }], { id: 'first' });
      },
      shows: ['"on":"message"', '"on":"call"', '"on":"result"', '"on":"answer"'],
    };
  },
  program: () => {
    const code = 'await Promise.all([1, 2].map((n) => tools.look({ n }))); await tools.gate(); return tools.absent();';
    return {
      agent: agent([calls(call('run_program', { code }), call('look')), done], {
        codeMode: true,
        tools: [gate(), tool('look', { quick: true })],
      }),
      options: { waits: [{ approve: true }] },
      shows: ['agent:program', '"parent":"call_1_0"', 'UNKNOWN_TOOL'],
    };
  },
  'cut-thinking': () => ({ agent: agent([{ stop: 'cut' }, done]), shows: ['"turn":2'] }),
  'time-limit': () => ({
    agent: agent([{ error: new ModelError('Overloaded.', { retryable: true, retryAfterMs: 60_000 }) }], {
      limits: { time: '2s' },
    }),
    status: 'limit_reached',
    shows: ['Overloaded.'],
  }),
  'breaker-in-a-turn': () => ({
    agent: agent([calls(...[1, 2, 3].map((n) => call('dead', { n }))), done], {
      tools: [tool('dead', { retry: { maximumAttempts: 1 }, run: () => fail('Down.') })],
      breaker: { failures: 1 },
      parallelCalls: 1,
    }),
    shows: ['TOOL_UNAVAILABLE'],
  }),
};
