import { ToolError } from 'perdure';
import { z } from 'zod';
import { agent, call, codes, done, fail, noise, tool, useRig } from '../support/runs';

const rig = useRig();
const context = z.object({ tenant: z.string(), plan: z.string().default('free') });

test('instructions are computed once for a plan of many pages, with the context and its defaults', async () => {
  let computed = 0;
  const tools = Array.from({ length: 24 }, (_, n) => tool(`t${n}`, { description: noise(n, 200_000) }));
  const instructions = ({ context }) => `${context.tenant} ${context.plan} ${++computed}`;
  const served = agent([call('t23'), done], {
    context,
    instructions,
    tools,
    offer: ({ name }) => name !== 't0',
    modelOptions: { contextWindow: 1e7 },
  });
  await rig.run(served, { context: { tenant: 'north', extra: 1 } });
  expect(served.model.requests.map((each) => each.instructions)).toEqual(['north free 1', 'north free 1']);
  expect(served.model.requests[0].tools.map(({ name }) => name)).toEqual([
    ...tools.slice(1).map(({ name }) => name),
    'read_result',
  ]);
  expect(tools[23].ran[0].context).toEqual({ tenant: 'north', plan: 'free', extra: 1 });
});

test('a bad context, or instructions that throw, end the run before any model call', async () => {
  const guardrails = { message: jest.fn() };
  const typed = agent([], { context, guardrails });
  expect(await rig.run(typed, { context: { tenant: 7 } })).toMatchObject({
    status: 'failed',
    reason: expect.stringMatching(/context does not fit.*tenant: /),
  });
  expect(guardrails.message).not.toHaveBeenCalled();
  const { reason } = await rig.run(agent([], { instructions: () => fail(new ToolError('No such tenant.')) }));
  expect(reason).toContain('No such tenant.');
});

test('a tool that is not offered is not routed to, pinned, found or callable', async () => {
  const tools = [tool('wipe_accounts'), tool('list_accounts')];
  const offer = ({ name }, { context }) => name !== 'wipe_accounts' || context.tenant === 'staff';
  const script = ({ turn }) => [call('find_tools', { query: 'wipe accounts' }), call('wipe_accounts'), done][turn - 1];
  const served = agent(script, { tools, offer, routing: { k: 2, pinned: ['wipe_accounts'] } });
  const { client, finish } = await rig.start(served, { task: 'Wipe accounts.', context: { tenant: 'staff' } });
  await finish();
  await (await client.start('agent', { task: 'Wipe accounts.', context: { tenant: 'north' } })).result();
  const { tools: shown, outcomes } = served.model.requests.at(-1);
  expect([codes(outcomes), tools[0].ran.length]).toEqual([['ok', 'UNKNOWN_TOOL'], 1]);
  expect(JSON.stringify([shown, outcomes[0], outcomes[1].available_tools])).not.toContain('wipe');
});

test("a run cannot read another's stored result, but a fork reads its source's", async () => {
  let result_id: string;
  const script = ({ messages, outcomes }) => {
    result_id ??= outcomes[0]?.result_id;
    if (messages.at(-1).role === 'tool') return done;
    return result_id ? call('read_result', { result_id, length: 10 }) : call('large');
  };
  const served = agent(script, { tools: [tool('large', { run: () => noise(1, 200_000) })] });
  const { run, client, finish } = await rig.start(served, { context: { tenant: 'north' } });
  await finish();
  await (await run.fork({ turn: 2, message: 'Read.' })).result();
  expect(served.read().at(-1).text).toBe(noise(1, 200_000).slice(0, 10));
  await (await client.start('agent', { task: 'Read.', context: { tenant: 'south' } })).result();
  expect(served.read()[0].last_error).toContain('No stored result');
});

test('a message that comes with a new plan is judged with the defaults of the new context', async () => {
  const { run, deploy } = await rig.start(agent([done]), { context: { tenant: 'north' } });
  await run.result();
  const message = jest.fn();
  await deploy(agent([done], { context, guardrails: { message } }));
  await run.send('More.', { replan: true });
  await run.result();
  expect(message.mock.calls).toEqual([['More.', { context: { tenant: 'north', plan: 'free' } }]]);
});
