import fc from 'fast-check';
import { callsIn } from '../../contracts/wire/conversation';
import { assistant, call, PROVIDERS, result, tool, useMock, user } from './harness';

const { scripted } = useMock();
const image = { mediaType: 'image/png', data: 'aW1hZ2U=' };
const denied = { error: 'DENIED', tool: 'ping', effect: 'none', message: 'No.' };

describe.each(PROVIDERS)('%s requests', (provider) => {
  // The mock answers 400 to an invalid request, so each test also shows that its request is valid.
  async function sent(request) {
    const { ask, log } = scripted(provider, [{ text: 'Hi' }]);
    await ask(request);
    return log.requests[0];
  }

  test('results come in order, then what the user said', async () => {
    const calls = assistant(call('a'), call('b'), call('c'));
    const messages = [
      user('Go.'),
      calls,
      result('a', { n: 1 }),
      user('Hurry.'),
      result('b', ''),
      { role: 'tool', call: 'c', error: denied },
    ];
    const request = await sent({ messages });
    expect(request.results.map(({ id, text }) => [id, text])).toEqual([
      ['a', '{"n":1}'],
      ['b', ''],
      ['c', JSON.stringify(denied)],
    ]);
    expect(request.said).toEqual(['Go.', 'Hurry.']);
  });

  test('blank text and empty replies are dropped', async () => {
    const messages = [user('Go.'), assistant(), user(' '), assistant({ type: 'text', text: '\n' }), user('Well?')];
    const { body, said } = await sent({ instructions: ' ', tools: [], messages });
    expect([body.system, body.tools, body.messages.length]).toEqual([undefined, undefined, 1]);
    expect(said.join('\n\n')).toBe('Go.\n\nWell?');
  });

  test('a blank message that is all there is to answer gets a stand-in', async () => {
    const { said } = await sent({ messages: [user(''), assistant({ type: 'text', text: 'Yes?' }), user('\t')] });
    expect(said).toEqual(['(empty message)', '(empty message)']);
  });

  test('images of the user and of results reach the model', async () => {
    const images = [image];
    const messages = [
      user('', { images }),
      assistant(call('a'), call('b')),
      result('a', '', { images }),
      result('b', 'x'),
    ];
    expect(JSON.stringify((await sent({ messages })).body).split(image.data)).toHaveLength(3);
  });

  test("another provider's blocks and fields are left out", async () => {
    const native = { provider: 'other', fields: { foreign: 1 } };
    const reply = assistant(
      { type: 'native', provider: 'other', block: { type: 'foreign' } },
      { type: 'text', text: 'Hm.', native },
      call('a', { native }),
    );
    const body = JSON.stringify((await sent({ messages: [user('Go.'), reply, result('a', 1)] })).body);
    expect(body).toContain('Hm.');
    expect(body).not.toContain('foreign');
  });

  test('odd ids and names are made acceptable, alike each time', async () => {
    const ids = ['', 'functions.ping:0', 'functions.ping;0', 'x'.repeat(90), 'x'.repeat(91), 'plain'];
    const calls = ids.map((id, i) => call(id, { name: ['', 'tools.ping', 'é'][i % 3] }));
    const messages = [user('Go.'), assistant(...calls), ...ids.map((id) => result(id, 1))];
    const [first, second] = [await sent({ messages }), await sent({ messages })].map((r) =>
      r.results.map(({ id }) => id),
    );
    expect(second).toEqual(first);
    expect([new Set(first).size, first.at(-1)]).toEqual([ids.length, 'plain']);
  });

  test('lone surrogates are replaced wherever they are', async () => {
    const half = 'a\ud83d';
    const messages = [user(half), assistant(call('a', { input: { [half]: [half] } })), result('a', half)];
    const request = await sent({ instructions: half, tools: [tool('ping', { description: half })], messages });
    expect(JSON.stringify(request.body).split('a\ufffd')).toHaveLength(7);
  });

  test('a deferred tool is seen once it is loaded, in load order', async () => {
    const tools = [
      tool('x', { deferred: true }),
      tool('find'),
      tool('y', { deferred: true }),
      tool('z', { deferred: true }),
    ];
    const { ask, log } = scripted(provider, () => ({ calls: [{ name: 'find' }] }));
    const messages = [user('Go.', { loads: ['find'] })];
    for (const loads of [['y', 'find', 'gone'], ['x', 'y'], []]) {
      const { content } = await ask({ tools, messages });
      messages.push(assistant(...content), result(content[0].id, 'Loaded.', { loads }));
    }
    expect(log.requests.map((request) => request.tools)).toEqual([['find'], ['find', 'y'], ['find', 'y', 'x']]);
    expect(JSON.stringify(log.requests[1].body)).toContain('Loaded.');
  });

  test('the request follows the pinned spec, not the deployed one', async () => {
    const old = scripted(provider, [{ text: 'Hi' }], {
      maxTokens: 111,
      effort: 'low',
      extra: { service_tier: 'auto' },
    });
    const deployed = scripted(provider, [], { maxTokens: 222, effort: 'high', extra: { newer: true } });
    await deployed.ask({ spec: JSON.parse(JSON.stringify(old.model.spec)) });
    const { body } = old.log.requests[0];
    expect(body).toMatchObject({ max_tokens: 111, service_tier: 'auto' });
    expect([body.reasoning_effort ?? body.output_config.effort, body.newer]).toEqual(['low', undefined]);
  });

  test('the mock refuses a conversation whose start changed', async () => {
    const { ask } = scripted(provider, () => ({ calls: [{ name: 'ping' }] }));
    const { content } = await ask();
    const rest = [assistant(...content), result(content[0].id, 1)];
    const messages = [user('Go.'), ...rest];
    for (const change of [{ instructions: 'New.' }, { tools: [tool('pong')] }, { messages: [user('Stop.'), ...rest] }])
      await expect(ask({ messages, ...change })).rejects.toThrow(/not append-only/);
    await expect(ask({ messages: messages.slice(0, 2) })).rejects.toThrow(/no results/);
    expect((await ask({ messages })).stop).toBe('calls');
  });

  test('any conversation stays valid and append-only, and is not changed by being sent', async () => {
    const text = fc.constantFrom('', ' \n', 'words', '\udc00', '😀');
    const images = fc.constantFrom(undefined, [], [image]);
    const calls = fc.array(
      fc.record({ name: fc.constantFrom('ping', 'no.such'), raw: fc.constantFrom('', '{"a":1}', '{"a') }),
      { maxLength: 3 },
    );
    const step = fc.record({
      text,
      calls,
      thinking: fc.constantFrom(undefined, '', 'Hm.'),
      stop: fc.constantFrom(undefined, 'cut', 'refused'),
    });
    const turn = fc.record({ step, text, images, speaks: fc.boolean(), loads: fc.subarray(['x', 'y']) });
    const tools = [tool('ping'), tool('x', { deferred: true }), tool('y', { deferred: true })];
    const property = fc.asyncProperty(fc.array(turn, { minLength: 3, maxLength: 6 }), async (turns) => {
      const { ask, log } = scripted(
        provider,
        turns.map(({ step }) => step),
      );
      const messages = [user(turns[0].text)];
      for (const { text, images, speaks, loads } of turns) {
        const before = JSON.stringify([tools, messages]);
        const { content } = await ask({ tools, messages });
        expect(JSON.stringify([tools, messages])).toBe(before);
        const results = callsIn(content).map(({ id }) => result(id, text, { images, loads }));
        messages.push(
          assistant(...content),
          ...results,
          ...(speaks || !results.length ? [user(text, { images })] : []),
        );
      }
      expect([log.count, log.faults]).toEqual([turns.length, []]);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });
});
