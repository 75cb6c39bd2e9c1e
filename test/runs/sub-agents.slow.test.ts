import { agentTool, ModelError, openAgents } from 'perdure';
import { agent, call, calls, done, hang, nextApproval, tool, useRig } from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
const ask = (task) => call('clerk', { task });
const payTool = (more = {}) => tool('pay', { effect: 'once', key: ({ n }) => n, run: ({ n }) => `paid ${n}`, ...more });
const payThenReport = ({ turn, outcomes }) => ({
  ...(turn === 1 ? call('pay', { n: 1 }) : { text: JSON.stringify(outcomes[0]) }),
  tokens: { input: 10, output: 0 },
});

test("parallel sub-agents share the root's keys and context, and their approval surfaces there with the real call", async () => {
  const pay = payTool({ needsApproval: true });
  const clerk = agent(payThenReport, { name: 'clerk', tools: [pay], rollover: { events: 1 } });
  const boss = agent([calls(ask('Pay.'), ask('Pay too.')), call('pay', { n: 1 }), done], {
    tools: [agentTool(clerk), pay],
    rollover: { events: 1 },
  });
  const { run, finish, deploy, client } = await rig.start(boss, { context: { tenant: 't' } });
  const approval = await nextApproval(run);
  expect(approval).toMatchObject({ run: run.id, agent: 'clerk', tool: 'pay', input: { n: 1 } });
  await deploy(boss);
  await run.approve(approval.id);

  expect(await finish()).toMatchObject({ status: 'completed', usage: { inputTokens: 40, toolCalls: 3 } });
  expect(boss.read()).toEqual(['paid 1', 'paid 1', 'paid 1']);
  expect(pay.ran).toMatchObject([{ context: { tenant: 't' } }]);
  await expect(client.get(`${run.id}/1.1`).send('More.')).rejects.toMatchObject({ code: 'SUB_AGENT_ENDED' });
});

test('a sub-agent and a call that want one key and one place both finish', async () => {
  const pay = payTool();
  const clerk = agent(payThenReport, { name: 'clerk', tools: [pay] });
  const boss = agent([calls(ask('Pay.'), call('pay', { n: 1 })), done], {
    tools: [agentTool(clerk), pay],
    parallelCalls: 1,
  });
  await rig.run(boss);
  expect([boss.read(), pay.ran.length]).toEqual([['paid 1', 'paid 1'], 1]);
});

test('different tools that would share their keys are refused', async () => {
  const clerk = agent([], { name: 'clerk', tools: [payTool({ description: 'Pays by cheque.' })] });
  await expect(openAgents([agent([], { tools: [agentTool(clerk), payTool()] })])).rejects.toThrow(
    'different tools named pay',
  );
});

test('a failure is a structured error, after the sub-agent has undone its own calls alone', async () => {
  const undone = [];
  const pay = payTool({ compensate: ({ n }) => undone.push(n) });
  const error = new ModelError('The key is wrong.', { retryable: false });
  const clerk = agent([call('pay', { n: 2 }), { error }], { name: 'clerk', tools: [pay], compensate: true });
  const boss = agent([call('pay', { n: 1 }), ask('Pay.'), done], { tools: [agentTool(clerk), pay], compensate: true });
  await rig.run(boss);
  expect(boss.read()[1]).toMatchObject({
    error: 'EXECUTION_FAILED',
    last_error: 'The key is wrong.',
    details: { status: 'failed', undone: 1 },
  });
  expect(undone).toEqual([2]);
});

test('cancelling reaches a sub-agent, and the root undoes what that did', async () => {
  const undone = [];
  const tools = [payTool({ compensate: ({ n }) => undone.push(n) }), tool('slow', { run: hang })];
  const clerk = agent([call('pay', { n: 2 }), call('slow')], { name: 'clerk', tools });
  const { run, finish, client } = await rig.start(
    agent([ask('Pay.')], { tools: [agentTool(clerk)], compensate: true }),
  );
  await until(() => tools[1].ran.length);
  await run.cancel();
  expect(await finish()).toMatchObject({ status: 'cancelled', compensation: { undone: [{ tool: 'pay' }] } });
  expect([undone, tools[1].ran[0].signal.aborted]).toEqual([[2], true]);
  expect((await client.get(`${run.id}/1.1`).result()).status).toBe('cancelled');
  expect((await run.transcript())[2].error).toMatchObject({ error: 'CANCELLED', effect: 'unknown' });
});

test('a sub-agent that is terminated leaves no approval or key behind', async () => {
  const clerk = agent(payThenReport, { name: 'clerk', tools: [payTool({ needsApproval: true })] });
  const boss = agent([ask('Pay.'), call('pay', { n: 1 }), done], { tools: [agentTool(clerk), payTool()] });
  const { run, finish, client } = await rig.start(boss);
  await nextApproval(run);
  await client.temporal.workflow.getHandle(`${run.id}/1.1`).terminate();
  await finish();
  expect(boss.read()).toMatchObject([{ error: 'EXECUTION_FAILED' }, 'paid 1']);
  expect(await run.approvals()).toEqual([]);
});

test('a sub-agent gets a share of the budget, and a large answer is stored', async () => {
  const script = ({ turn, messages }) =>
    messages[0].text === 'Write.'
      ? { text: 'x'.repeat(300_000) }
      : { ...call('ping', { n: turn }), tokens: { input: 100, output: 0 } };
  const clerk = agent(script, { name: 'clerk', tools: [tool('ping')] });
  const boss = agent([ask('Spend.'), ask('Write.'), done], {
    tools: [agentTool(clerk, { budgetShare: 0.25 })],
    limits: { tokens: 1000 },
  });
  expect(await rig.run(boss)).toMatchObject({ status: 'completed', usage: { inputTokens: 300 } });
  expect(boss.read()).toMatchObject([
    { details: { status: 'limit_reached' } },
    { total_bytes: 300_000, result_id: expect.any(String) },
  ]);
});

test('depth is limited', async () => {
  const script = ({ turn, outcomes }) =>
    turn === 1 ? ask('Deeper.') : { text: `(${outcomes[0].last_error ?? outcomes[0]})` };
  const { text } = await rig.run(agent(script, { name: 'clerk', tools: [agentTool('clerk')], maxDepth: 2 }));
  expect(text).toMatch(/^\(\(\(Sub-agents are nested as deep.*\)\)\)$/);
});
