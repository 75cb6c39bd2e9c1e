// What servers that speak Chat Completions really send, and really refuse.
import { callsIn, textOf } from '../../contracts/wire/conversation';
import { anthropic } from '../../models/anthropic/anthropic';
import { findCarrier } from '../../models/find-carrier';
import { openai } from '../../models/openai/openai';
import { canned, chat, refusal } from './canned';
import { ask, assistant, call, result, tool, user } from './harness';

const HI = chat({ content: 'Hi' });
const calling = (args, more = {}) => ({ id: 'a', index: 0, function: { name: 'ping', arguments: args }, ...more });

async function exchange(responses, request = {}) {
  const { bodies, options } = await canned(...responses);
  return { reply: await ask(openai('m', options), request), bodies };
}

test.each([
  ['Groq cannot parse a call', refusal('Failed to call a function.', 400, { code: 'tool_use_failed' })],
  ['Ollama cannot parse a call', refusal('error parsing tool call: raw=...', 500)],
  ['Gemini cannot parse a call', chat({}, 'function_call_filter: MALFORMED_FUNCTION_CALL')],
  ['a call is left in tags', chat({ content: '<tool_call>{"name": "ping"}</tool_call>' })],
  ['a call is left as JSON', chat({ content: '{"name": "ping", "arguments": {}}' })],
  ['there is only reasoning', chat({ reasoning_content: 'Hm.' })],
  ['there is only a draft', chat({ content: '<think>It is 5.</think>' })],
])('the model is told and asked again when %s', async (_, response) => {
  expect((await exchange([response])).reply).toMatchObject({ stop: 'discarded', advice: expect.any(String) });
});

test.each([
  [
    'parts',
    chat({
      content: [
        { type: 'thinking', thinking: [] },
        { type: 'text', text: 'Four.' },
      ],
    }),
    'Four.',
  ],
  ['a draft before it', chat({ content: '<think>Five?</think>\nFour.' }), 'Four.'],
  ['a draft with no opening tag', chat({ content: 'Five?\n</think>\nFour.' }), 'Four.'],
  ['a foreign finish reason', chat({ content: 'Four.' }, 'eos'), 'Four.'],
  ['markup quoted as code', chat({ content: 'Write `<tool_call>{}`.' }), 'Write `<tool_call>{}`.'],
])('an answer with %s is read', async (_, response, text) => {
  const { reply } = await exchange([response]);
  expect([reply.stop, textOf(reply.content)]).toEqual(['end', text]);
});

test.each([
  ['encoded twice', [calling(JSON.stringify('{"n":1}'))], [{ n: 1 }]],
  ['null', [calling('null')], [{}]],
  ['streamed twice', [calling('{"n":1}'), calling('{"n":1}', { index: 1 })], [{ n: 1 }]],
  ['a long decimal', [calling('{"n":0.12345678901234567890}')], [{ n: 0.12345678901234568 }]],
  ['a whole number that would be rounded', [calling('{"id":1234567890123456789}')], [expect.stringMatching(/string/)]],
])('arguments that are %s', async (_, tool_calls, expected) => {
  const { reply } = await exchange([chat({ tool_calls }, 'tool_calls')]);
  expect(callsIn(reply.content).map(({ input, malformed }) => malformed?.error ?? input)).toEqual(expected);
});

test.each([
  [{ prompt_tokens: 10, completion_tokens: 5, total_tokens: 35 }],
  [{ prompt_tokens: 10, completion_tokens: 25, total_tokens: 35, completion_tokens_details: { reasoning_tokens: 20 } }],
])('thinking is counted once in %j', async (usage) => {
  expect((await exchange([chat({ content: 'Hi' }, 'stop', { usage })])).reply.tokens).toEqual({
    input: 10,
    output: 25,
  });
});

test('texts around a server tool are kept apart', () => {
  const text = (text) => ({ type: 'text', text });
  expect(textOf([text('I will look.'), { type: 'native' }, text('It is '), text('four.')])).toBe(
    'I will look.\n\nIt is four.',
  );
});

test.each([
  "This model's maximum context length is 8192 tokens.",
  'the request exceeds the available context size, try increasing it',
  'Your request exceeded model token limit: 262144',
  'Please reduce the length of the messages or completion.',
  'Input is too long for requested model.',
])('"%s" compacts', async (message) => expect((await exchange([refusal(message)])).reply.stop).toBe('full'));

test("a failure shows the upstream's cause", async () => {
  const failure = refusal('Provider returned error', 400, { metadata: { raw: 'top_k is not supported' } });
  await expect(exchange([failure])).rejects.toThrow('top_k is not supported');
});

test('a schema is sent in a form that servers take, and a long name is mapped back', async () => {
  const name = 'n'.repeat(100);
  const inputSchema = {
    type: 'object',
    properties: { a: { type: 'string', pattern: '\\S' }, b: { type: 'array', maxItems: 5000 } },
  };
  const { bodies } = await exchange([HI], { tools: [tool(name, { inputSchema })] });
  const sent = bodies[0].tools[0].function;
  expect(sent.parameters.properties).toEqual({
    a: { type: 'string', description: '(pattern: \\S)' },
    b: { type: 'array', items: {}, description: '(maxItems: 5000)' },
  });
  expect(sent.name).toHaveLength(64);
  const answer = chat({ tool_calls: [{ id: 'a', function: { name: sent.name, arguments: '{}' } }] });
  expect((await exchange([answer], { tools: [tool(name)] })).reply.content[0].name).toBe(name);
});

const images = [{ mediaType: 'image/png', data: 'AAAA' }];
const messages = [user('Go.'), assistant(call('a')), result('a', 1, { images }), user('More.')];
const tools = [tool('ping', { inputSchema: { type: 'object', properties: { n: { type: 'integer', maximum: 5 } } } })];

test.each([
  [
    'Invalid schema for function',
    (body) => body.tools[0].function.parameters.properties.n.description === '(maximum: 5)',
  ],
  [
    'The `reasoning_content` in the thinking mode must be passed back',
    (body) => body.messages[2].reasoning_content === '',
  ],
  ["Unexpected role 'user' after role 'tool'", (body) => body.messages[4].role === 'assistant'],
  ['Function tools with reasoning_effort are not supported', (body) => body.reasoning_effort === 'none'],
  ['max_tokens must be at most 2048', (body) => body.max_tokens === 2048],
  [
    'image input is not supported',
    (body) => /not shown/.test(JSON.stringify(body)) && !/AAAA/.test(JSON.stringify(body)),
  ],
])('after "%s", the request is sent again without the cause', async (message, isMended) => {
  const { reply, bodies } = await exchange([refusal(message), HI], { messages, tools });
  expect([reply.stop, ...bodies.map(isMended)]).toEqual(['end', false, true]);
  await expect(exchange([refusal(message)], { messages, tools })).rejects.toMatchObject({ retryable: false });
});

test('a server that sends reasoning_content gets the field back with an answer too', async () => {
  const { reply } = await exchange([chat({ content: 'Hi', reasoning_content: 'Easy.' })]);
  const { bodies } = await exchange([HI], { messages: [user('Go.'), assistant(...reply.content), user('More.')] });
  expect(bodies[0].messages[2]).toEqual({ role: 'assistant', content: 'Hi', reasoning_content: '' });
});

test('a hosted model behind a base URL gets the sizes of a hosted one, and Opus 5.6 a full price', () => {
  const local = { baseURL: 'http://127.0.0.1:4000/v1' };
  expect([openai('qwen3:8b', local), openai('deepseek-chat', local)].map(({ spec }) => spec.maxTokens)).toEqual([
    4096, 32_000,
  ]);
  expect(anthropic('claude-opus-5-6').spec.price).toEqual({ input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5 });
});

test.each([
  ['another model at its server', 'new', 1, true],
  ['itself at a new address', 'old', 2, true],
  ['another model at another server', 'new', 2, false],
])('a pinned model can be carried by %s: %s', (_, id, port, expected) => {
  const at = (id, port) => openai(id, { baseURL: `http://127.0.0.1:${port}/v1` });
  expect(Boolean(findCarrier(at('old', 1).spec, [at(id, port)]))).toBe(expected);
});
