import { agentTool, anthropic, defineAgent, openAgents } from 'perdure';
import { z } from 'zod';
import { agent, tool } from '../support/runs';

const source = (...tools) => {
  const counts = { opened: 0, closed: 0 };
  const close = async () => void counts.closed++;
  return { counts, open: async () => ++counts.opened && { tools, close } };
};

test.each([
  [{ name: 'two words' }, /name must be/],
  [{ model: 'claude-sonnet-5-6' }, /model must be a model, as in anthropic\(/],
  [{ tools: [tool('pay'), tool('pay', { version: 2 })] }, /two tools are named pay.*retired/],
  [{ tools: [tool('pay')], retired: [tool('pay')] }, /pay has version 1 twice/],
  [{ tools: [tool('read_result')] }, /read_result is the name of a built-in tool/],
  [{ tools: [{ name: 'pay' }] }, /defineTool\(\)/],
  [{ limit: { turns: 5 } }, /limit is no setting.*limits/],
  [{ limits: { turn: 5 } }, /limits.turn is no limit/],
  [{ limits: { turns: 0 } }, /limits.turns must be a number above 0/],
  [{ limits: { time: 'soon' } }, /limits.time.*no duration/],
  [{ onInvalidCall: 'ignore' }, /onInvalidCall must be/],
  [{ onInvalidCall: {} }, /onInvalidCall.repairWith must be a model/],
  [{ routing: { pined: [] } }, /routing.pined is no setting. The nearest are pinned/],
  [{ routing: { k: 0 } }, /routing.k must be a whole number from 1 to 100/],
  [{ inlineBytes: 5_000_000 }, /inlineBytes must be a whole number from 1000 to 524288/],
  [{ instructions: 'x'.repeat(600_000) }, /instructions is .* over the limit of 512 KiB/],
  [{ output: z.date() }, /output/],
  [{ model: anthropic('claude-unheard-of'), limits: { dollars: 1 } }, /price of claude-unheard-of/],
])('defineAgent refuses bad definition %#, naming the agent', (definition, message) => {
  expect(() => agent([], definition)).toThrow(message);
  expect(() => agent([], definition)).toThrow(/^Agent "/);
});

test('a source that agents share is opened once, and sub-agents come along', async () => {
  const shared = source(tool('look'));
  const clerk = agent([], { name: 'clerk', tools: [shared] });
  const open = await openAgents([agent([], { tools: [shared, agentTool(clerk)] })]);
  expect(open.agents.map(({ agent, tools }) => [agent.name, ...tools.map(({ name }) => name)])).toEqual([
    ['agent', 'look', 'clerk'],
    ['clerk', 'look'],
  ]);
  await open.close();
  expect(shared.counts).toEqual({ opened: 1, closed: 1 });
});

test('what only the whole set of agents can show is refused, and its sources are closed again', async () => {
  const clashing = source(tool('pay'));
  await expect(openAgents([agent([], { tools: [tool('pay'), clashing] })])).rejects.toThrow(/two tools are named pay/);
  expect(clashing.counts.closed).toBe(1);

  const unpriced = defineAgent({ name: 'clerk', model: anthropic('claude-unheard-of') });
  const huge = Array.from({ length: 50 }, (_, n) => tool(`t${n}`, { description: 'x'.repeat(200_000) }));
  for (const [agents, message] of [
    [[agent([]), agent([])], /Two agents are named agent/],
    [[agent([], { tools: [agentTool('ghost')] })], /calls the agent ghost/],
    [[agent([], { routing: { pinned: ['ghost'] } })], /routing.pinned names ghost/],
    [[agent([], { tools: [agentTool(unpriced)], limits: { dollars: 1 } })], /price of claude-unheard-of/],
    [[agent([], { tools: huge })], /catalog of tools is .* over the limit of 8 MiB/],
  ])
    await expect(openAgents(agents)).rejects.toThrow(message);
});
