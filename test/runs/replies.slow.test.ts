// One suite for both providers, against a mock API that refuses what the real ones would.
import { anthropic, defineAgent, image, openai } from 'perdure';
import { z } from 'zod';
import { startMockApi } from '../support/mock-api';
import { call, done, tool, useRig } from '../support/runs';

const rig = useRig();
let api: Awaited<ReturnType<typeof startMockApi>>;
beforeAll(async () => {
  api = await startMockApi();
});
afterAll(() => api.close());

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

describe.each([
  ['anthropic', anthropic],
  ['openai', openai],
] as const)('%s', (provider, make) => {
  let models = 0;
  const scripted = (steps, options = {}) => {
    const id = `${provider}-${++models}`;
    const log = api.script(id, steps);
    return {
      log,
      model: make(id, { ...api.options(provider), retry: { initialInterval: 10, maximumAttempts: 4 }, ...options }),
    };
  };
  async function play(steps, definition = {}) {
    const { log, model } = scripted(steps);
    const result = await rig.run(defineAgent({ name: 'agent', model, ...definition }));
    expect(log.faults).toEqual([]);
    expect(log.count).toBe(steps.length);
    return { result, log, last: JSON.stringify(log.requests.at(-1).body) };
  }

  test('outages are retried, and bad or cut-off calls are answered without running', async () => {
    const remove = tool('remove', { input: z.object({ ids: z.array(z.int()) }), run: () => image(PNG, 'image/png') });
    const { result, last } = await play(
      [
        { error: { status: 529 } },
        { ...call('remove', { ids: [9] }), fault: 'drop' },
        { calls: [{ name: 'remove', raw: '{"ids": one}' }] },
        { calls: [{ name: 'remove', raw: '{"ids":[1,2,' }], stop: 'cut' },
        call('remove', { ids: '[3]' }),
        done,
      ],
      { tools: [remove] },
    );
    expect(result).toMatchObject({ status: 'completed', turns: 4 });
    expect(remove.ran.map(({ args }) => args)).toEqual([{ ids: [3] }]);
    expect(last).toMatch(/MALFORMED_ARGUMENTS.*output limit/);
    expect(last).toContain(PNG);
  });

  test('a cut answer is continued, and one that stays cut is truncated', async () => {
    expect((await play([{ text: 'One, ', stop: 'cut' }, { text: 'two.' }])).result).toMatchObject({
      status: 'completed',
      text: 'One, two.',
    });
    expect((await play(Array(4).fill({ text: 'la', stop: 'cut' }))).result).toMatchObject({
      status: 'truncated',
      text: 'lalalala',
    });
  });

  test('a bad key ends the run at once, and a message takes it up again', async () => {
    const { log, model } = scripted([{ error: { status: 401 } }, done]);
    const { run, finish } = await rig.start(defineAgent({ name: 'agent', model }));
    expect(await finish()).toMatchObject({ status: 'failed', reason: expect.stringMatching(/key/i) });
    await run.send('Try again.');
    expect(await finish()).toMatchObject({ status: 'completed', text: 'Done.' });
    expect(log.faults).toEqual([]);
  });

  test('a routed run keeps its prefix as it loads more tools', async () => {
    const tools = Array.from({ length: 60 }, (_, n) =>
      tool(`tool_${n}`, { description: n === 41 ? 'Weighs a parcel.' : `Job ${n}.` }),
    );
    const { log } = await play([call('find_tools', { query: 'weigh parcel', limit: 1 }), call('tool_41'), done], {
      tools,
    });
    const offered = ({ body }) =>
      body.tools.filter((each) => !each.defer_loading).map((each) => each.name ?? each.function.name);
    expect(offered(log.requests[0])).not.toContain('tool_41');
    expect(offered(log.requests[0]).length).toBeLessThanOrEqual(12);
    expect(JSON.stringify(log.requests[1].body)).toMatch(
      provider === 'anthropic' ? /tool_reference","tool_name":"tool_41/ : /Weighs a parcel/,
    );
    expect(tools[41].ran).toHaveLength(1);
  });

  test('the other provider takes over a conversation in an outage', async () => {
    const other = provider === 'anthropic' ? 'openai' : 'anthropic';
    const spareLog = api.script(`spare-${other}`, [done], { appendOnly: false });
    const spare = { anthropic, openai }[other](`spare-${other}`, api.options(other));
    const down = { error: { status: 503 } };
    const { result } = await play([call('ping'), down, down], {
      tools: [tool('ping')],
      fallbackModels: [spare],
      failoverAttempts: 2,
    });
    expect(result.status).toBe('completed');
    expect([spareLog.count, spareLog.faults]).toEqual([1, []]);
  });
});
