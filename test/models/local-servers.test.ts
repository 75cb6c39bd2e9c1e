import { openai } from '../../models/openai/openai';
import { assistant, result, useMock, user } from './harness';

const { api, scripted } = useMock();
const chunk = (delta, finish_reason = null, id = 'c') => ({ id, choices: [{ delta, finish_reason }] });
const part = (name, args, more = {}) => ({ function: { name, arguments: args }, ...more });
const read = (...events) => scripted('openai', [{ events }]).ask();
const TWO = [
  ['a', { n: 1 }],
  ['a', { n: 2 }],
];

test.each([
  ['whole, with no ids or indexes', [part('a', '{"n":1}'), part('a', '{"n":2}')], TWO],
  ['whole, all at index 0', [part('a', '{"n":1}', { index: 0 }), part('a', '{"n":2}', { index: 0 })], TWO],
  [
    'with new ids at index 0',
    [part('a', '', { index: 0, id: 'x' }), part('a', '', { index: 0, id: 'y' })],
    [
      ['a', {}],
      ['a', {}],
    ],
  ],
  [
    'in pieces with no index',
    [part('a', '{"n"', { id: 'x' }), part(null, ':1}'), part('a', '{"n":2}', { id: 'y' })],
    TWO,
  ],
  [
    'interleaved',
    [
      part('a', '{"n"', { index: 0 }),
      part('a', '{"n"', { index: 1 }),
      part('', ':1}', { index: 0 }),
      part('', ':2}', { index: 1 }),
    ],
    TWO,
  ],
  [
    'with the name repeated',
    [part('a', '{"n"', { index: 0 }), part('a', ':1}', { index: 0 }), part('a', '', { index: 0 })],
    [TWO[0]],
  ],
  [
    'with an id for each piece',
    [part('a', '{"n"', { index: 0, id: 'x' }), part(null, ':1}', { index: 0, id: 'y' })],
    [TWO[0]],
  ],
  ['with the name after the id', [{ index: 0, id: 'x' }, part('a', '{"n":1}', { index: 0 })], [TWO[0]]],
  ['with an object for arguments', [part('a', { n: 1 }), part('b', null)], [TWO[0], ['b', {}]]],
])('calls that come %s are read', async (_, parts, expected) => {
  const { content, stop } = await read(...parts.map((one) => chunk({ tool_calls: [one] })), chunk({}, 'stop'));
  expect(stop).toBe('calls');
  expect(content.map((call) => [call.name, call.malformed ?? call.input])).toEqual(expected);
});

test('a role and a new id on every chunk are no restart, but a second reply is', async () => {
  const chunks = ['', 'a', '', 'b'].map((content, i) => chunk({ role: 'assistant', content }, null, `c${i}`));
  expect((await read({ choices: [] }, ...chunks, chunk({}, 'stop'))).content).toEqual([{ type: 'text', text: 'ab' }]);
  await expect(scripted('openai', [{ text: 'a', fault: 'restart' }]).ask()).rejects.toMatchObject({ retryable: true });
});

test('missing usage is estimated, and an image counts as an image', async () => {
  const { ask } = scripted('openai', [{ events: [chunk({ content: 'y'.repeat(400) }, 'stop')] }]);
  const images = [{ mediaType: 'image/png', data: 'A'.repeat(400_000) }];
  const { tokens } = await ask({ messages: [user('x'.repeat(4000), { images })] });
  expect([Math.floor(tokens.input / 1000), Math.floor(tokens.output / 100)]).toEqual([2, 1]);
});

test.each(['reasoning', 'reasoning_content'])('%s goes back with its calls, to its own model alone', async (field) => {
  const signed = part('ping', '{}', { id: 'a', extra_content: { signature: 's' } });
  const events = [chunk({ [field]: 'Hm, ' }), chunk({ [field]: 'yes.', tool_calls: [signed] }, 'tool_calls')];
  const own = scripted('openai', [{ events }, { thinking: 'Done now.', text: 'Hi' }]);
  const other = scripted('openai', [{ text: 'Hi' }]);
  const messages = [user('Go.'), assistant(...(await own.ask()).content), result('a', 1)];
  expect(JSON.stringify((await own.ask({ messages })).content)).not.toContain('Done now.');
  await other.ask({ messages });
  expect(own.log.requests[1].body.messages[2]).toMatchObject({
    [field]: 'Hm, yes.',
    tool_calls: [{ extra_content: { signature: 's' } }],
  });
  expect(JSON.stringify(other.log.requests[0].body)).not.toMatch(/Hm, yes|signature/);
});

test('a refusal carries its words', async () => {
  const reply = await read(chunk({ refusal: 'I cannot ' }), chunk({ refusal: 'help.' }, 'stop'));
  expect(reply).toMatchObject({ stop: 'refused', detail: 'I cannot help.' });
});

test('a call that is cut before its arguments is malformed, not empty', async () => {
  expect((await read(chunk({ tool_calls: [part('ping', '')] }, 'length'))).content[0].malformed).toBeDefined();
});

test('a server that gives up is retryable, and one that overflows in mid-stream is full', async () => {
  await expect(read(chunk({ content: 'a' }, 'abort'))).rejects.toMatchObject({ retryable: true });
  expect((await read({ error: { code: 500, message: 'Context size has been exceeded.' } })).stop).toBe('full');
});

test.each([
  ['qwen3:8b', {}, 'max_tokens'],
  ['gpt-oss:20b', {}, 'max_tokens'],
  ['gpt-5', {}, 'max_completion_tokens'],
  ['my-deployment', { maxTokensField: 'max_completion_tokens' }, 'max_completion_tokens'],
])('%s behind a base URL with %j is limited by %s', async (id, options, field) => {
  const log = api().script(id, [{ text: 'Hi' }]);
  const { spec } = openai(id, { ...api().options('openai'), maxTokens: 77, ...options });
  await scripted('openai', []).ask({ spec });
  expect(log.requests[0].body[field]).toBe(77);
});
