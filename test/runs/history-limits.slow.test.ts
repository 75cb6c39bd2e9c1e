// Inputs that would bring a run to one of Temporal's limits.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { agentTool, ToolError } from 'perdure';
import { z } from 'zod';
import { held } from '../crashes/stage';
import { agent, call, calls, codes, done, fail, nextApproval, noise, quick, tool, useRig } from '../support/runs';

jest.setTimeout(900_000);

const rig = useRig();
const many = (name, count, from = 0) => calls(...Array.from({ length: count }, (_, n) => call(name, { n: from + n })));

test('1,000 calls whose key throws a long error are each refused', async () => {
  const pay = tool('pay', { effect: 'once', key: ({ n }) => fail(`${n} ${'é\u0001'.repeat(2000)}`) });
  const made = agent([many('pay', 1000), done], { tools: [pay], modelOptions: { contextWindow: 1e9 } });
  expect((await rig.run(made)).status).toBe('completed');
  expect(codes(made.read())).toEqual(Array(1000).fill('EXECUTION_FAILED'));
});

test('arguments of nearly 1 MiB that a transform changes still reach the tool', async () => {
  const save = tool('save', { effect: 'once', input: z.object({ text: z.string().trim() }) });
  const text = noise(1, 1_040_000);
  await rig.run(agent([call('save', { text: ` ${text}` }), done], { tools: [save] }));
  expect(save.ran.map(({ args }) => args.text === text)).toEqual([true]);
});

test('a large run-once call stops being retried before history is full', async () => {
  const run = () => fail(new ToolError('Busy.', { retryable: true }));
  const retry = { ...quick, maximumAttempts: 150 };
  const upload = tool('upload', { effect: 'once', input: z.object({ text: z.string() }), retry, run });
  const made = agent([call('upload', { text: noise(1, 500_000) }), done], { tools: [upload] });
  expect((await rig.run(made)).status).toBe('completed');
  expect(made.read()[0]).toMatchObject({ effect: 'none', last_error: expect.stringContaining('history has no room') });
  expect(upload.ran.length).toBeGreaterThan(50);
});

test("a sub-agent's 60 large results that arrive together reach its root", async () => {
  const together = held();
  const step = tool('step', {
    effect: 'once',
    key: ({ n }) => n,
    async run({ n }) {
      if (step.ran.length === 60) together.release();
      await together();
      return noise(n, 95_000);
    },
  });
  const helper = agent([many('step', 60), done], { name: 'helper', tools: [step], parallelCalls: 60 });
  const boss = agent([call('helper', { task: 'Work.' }), done], { tools: [agentTool(helper)] });
  await rig.run(boss);
  expect([boss.read(), step.ran.length]).toEqual([['Done.'], 60]);
});

test("a sub-agent's calls are refused once its root is crowded, until the root's next turn", async () => {
  // Filling a history for real takes minutes, so the limit is lowered.
  const bundle = readFileSync(join(__dirname, '../../dist/workflow-bundle.js'), 'utf8');
  const worker = { tuning: { workflowBundle: { code: bundle.replace('signals: 6000', 'signals: 10') } } };
  const step = tool('step', { effect: 'once', key: ({ n }) => n });
  const script = [0, 1, 2, 3, 4].map((n) => call('step', { n }));
  const helper = agent([...script, done, call('step', { n: 4 }), done], {
    name: 'helper',
    tools: [step],
    rollover: { events: 1 },
  });
  const delegate = call('helper', { task: 'Work.' });
  await rig.run(agent([delegate, delegate, done], { tools: [agentTool(helper)] }), { worker });
  const { outcomes } = helper.model.requests[5];
  expect(codes(outcomes)).toEqual(['ok', 'ok', 'ok', 'EXECUTION_FAILED', 'EXECUTION_FAILED']);
  expect(outcomes[4]).toMatchObject({ effect: 'none', last_error: expect.stringContaining('report what is done') });
  expect(step.ran.map(({ args }) => args.n)).toEqual([0, 1, 2, 4]);
});

test.each([
  ['large', (n) => noise(n, 1_000_000), 60],
  ['small', String, 1050],
])('%s messages without end to a waiting run are refused, and the run goes on', async (_, text, count) => {
  const script = ({ turn, tools }) => (turn === 1 && tools.length && !isApproved ? call('gate') : done);
  let isApproved = false;
  const { run } = await rig.start(agent(script, { tools: [tool('gate', { needsApproval: true })] }));
  const { id } = await nextApproval(run);
  const sent = await Promise.allSettled(Array.from({ length: count }, (_, n) => run.send(text(n))));
  expect(sent.at(-1).reason).toMatchObject({ code: 'INBOX_FULL' });
  isApproved = true;
  await run.approve(id);
  expect((await run.result()).status).toBe('completed');
  await run.send('And now?');
  expect((await run.result()).status).toBe('completed');
});
