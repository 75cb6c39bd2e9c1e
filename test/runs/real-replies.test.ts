// What the loop does with replies that real models give.
import { modelRouter } from 'perdure';
import { scriptedModel } from 'perdure/testing';
import { agent, call, done, tool, useRig } from '../support/runs';

const rig = useRig();

test('the model is told why its reply was discarded', async () => {
  const model = scriptedModel([{ stop: 'discarded' }, done]);
  const reply = async (...args) => ({
    ...(await model.reply(...args)),
    ...(model.requests.length === 1 && { advice: 'Not so.' }),
  });
  await rig.run(agent([], { model: { ...model, reply } }));
  expect(model.requests[1].messages.at(-1)).toEqual({ role: 'user', note: true, text: 'Not so.' });
});

test('thinking that is cut off gets twice the room, within half of the window, and the run ends when that does not help', async () => {
  const made = agent(() => ({ stop: 'cut' }), { modelOptions: { contextWindow: 1e6 } });
  expect((await rig.run(made)).status).toBe('truncated');
  const rooms = made.model.requests.map(({ spec, messages }) => [
    Math.round(spec.maxTokens / made.model.spec.maxTokens),
    messages.length,
  ]);
  expect(rooms).toEqual([1, 2, 4, 5].map((times) => [times, 1]));
});

test("a router's requests count toward the run's usage", async () => {
  const tokens = { input: 1000, output: 0 };
  const price = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 };
  const router = modelRouter(scriptedModel(() => ({ text: 'work', tokens }), { price }));
  const free = { input: 0, output: 0 };
  const script = [
    { ...call('find_tools', { query: 'labour' }), tokens: free },
    { ...done, tokens: free },
  ];
  const { usage } = await rig.run(agent(script, { tools: [tool('work'), tool('rest')], routing: { router, k: 1 } }));
  expect(usage).toMatchObject({ inputTokens: 2000, dollars: 0.002 });
});
