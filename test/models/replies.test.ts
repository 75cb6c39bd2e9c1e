import { MAX } from '../../contracts/rules/sizes';
import { PROVIDERS, useMock } from './harness';

const { scripted } = useMock();
const nested = (depth) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;

describe.each(PROVIDERS)('%s replies', (provider) => {
  const replyTo = (step) => scripted(provider, [step]).ask();

  test('text streams, and the reply holds nothing else', async () => {
    const seen = [];
    const reply = await scripted(provider, [{ text: ['Hel', 'lo'] }]).ask({}, { onText: (text) => seen.push(text) });
    expect(seen).toEqual(['Hel', 'Hello']);
    expect(reply).toStrictEqual({
      content: [{ type: 'text', text: 'Hello' }],
      stop: 'end',
      tokens: { input: 10, output: 10 },
    });
  });

  test('parallel calls keep their order, ids and arguments', async () => {
    const calls = [
      { id: 'a', name: 'ping', input: { n: 1, face: '😀😀😀' } },
      { id: 'b', name: 'ping', input: { list: [null, { x: 1.5 }] } },
    ];
    const reply = await replyTo({ text: '', calls });
    expect(reply.stop).toBe('calls');
    expect(reply.content).toStrictEqual(calls.map((call) => ({ type: 'call', ...call })));
  });

  test('cached tokens are counted apart from input', async () => {
    const usage = { input: 5, output: 7, cacheRead: 900, cacheWrite: 40 };
    expect((await replyTo({ text: 'Hi', usage })).tokens).toEqual(usage);
  });

  test.each([
    '{"n":9007199254740991}',
    '{"n":1000000000000000000}',
    '{"n":6.02214076e23}',
    '{"n":3.14159265358979323846264}',
    '{"n":12345678901234567890.5}',
    '{"n":"\\" 1234567890123456789"}',
  ])('the number in %s is left alone, also when encoded twice', async (raw) => {
    const { content } = await replyTo({ calls: [raw, JSON.stringify(raw)].map((raw) => ({ name: 'ping', raw })) });
    expect(content.map((call) => call.malformed ?? call.input)).toEqual([JSON.parse(raw), JSON.parse(raw)]);
  });

  test.each(['', '  ', '{}', 'null', '"{}"', '""'])('the arguments %j are an empty object', async (raw) => {
    const { content } = await replyTo({ calls: [{ id: 'a', name: 'ping', raw }] });
    expect(content).toStrictEqual([{ type: 'call', id: 'a', name: 'ping', input: {} }]);
  });

  test.each([
    ['cut', '{"ids":[1,2,', /JSON/],
    ['not JSON', '{"ids": one}', /JSON/],
    ['two objects', '{"a":1}{"a":2}', /JSON/],
    ['a list', '[1]', /one JSON object/],
    ['text', '"one"', /one JSON object/],
    ['a long id', '{"id":1234567890123456789}', /rounded.*as a string/],
    ['a long id in a list', '{"ids":[1,-9007199254740993]}', /rounded/],
    ['a long id with a point', '{"id":1234567890123456789.0}', /rounded/],
    ['a long id with an exponent', '{"id":1.234567890123456789e18}', /rounded/],
    ['a long id that the server has rounded', '{"id":1234567890123456800}', /rounded/],
    ['infinite', '{"a":[{"b":-1e999}]}', /too large/],
    ['too deep', nested(MAX.depth + 1), /deeper than 100/],
  ])('arguments that are %s are malformed', async (_, raw, error) => {
    const { content } = await replyTo({ calls: [{ name: 'ping', raw }] });
    expect(content).toEqual([
      expect.objectContaining({ input: {}, malformed: { raw, error: expect.stringMatching(error) } }),
    ]);
  });

  test('nesting up to the limit is read, and far past it is clipped', async () => {
    const { content } = await replyTo({ calls: [MAX.depth, 100_000].map((n) => ({ name: 'ping', raw: nested(n) })) });
    expect(content[0].input).toEqual(JSON.parse(nested(MAX.depth)));
    expect(content[1].malformed.raw).toHaveLength(MAX.errorChars);
  });

  test('a cut reply keeps its text and calls', async () => {
    const calls = [{ name: 'ping' }, { name: 'ping', raw: '{"ids":[1,' }];
    const { stop, content } = await replyTo({ text: 'First', calls, stop: 'cut' });
    expect(stop).toBe('cut');
    expect(content.map((block) => [block.type, block.malformed?.raw])).toEqual([
      ['text', undefined],
      ['call', undefined],
      ['call', '{"ids":[1,'],
    ]);
  });

  test('a plain ending after calls waits for their outcomes', async () => {
    expect((await replyTo({ calls: [{ name: 'ping' }], stop: 'end' })).stop).toBe('calls');
  });

  test.each([
    ['refused', { stop: 'refused' }],
    ['sunspots', { stop: 'unknown', detail: 'sunspots' }],
    ['constructor', { stop: 'unknown', detail: 'constructor' }],
  ])('the stop %s keeps the words and no call', async (stop, expected) => {
    const reply = await replyTo({ text: 'No.', calls: [{ name: 'ping' }], stop });
    expect(reply).toMatchObject({ ...expected, content: [{ type: 'text', text: 'No.' }], tokens: { output: 10 } });
  });
});
