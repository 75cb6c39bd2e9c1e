import { assistant, call, result, tool, useMock, user } from './harness';

const { scripted } = useMock();
const native = (block) => ({ type: 'native', provider: 'anthropic', block });
const search = { type: 'server_tool_use', id: 'srv_1', name: 'web_search', input: { query: 'tides' } };
const found = { type: 'web_search_tool_result', tool_use_id: 'srv_1', content: [] };
const start = { type: 'message_start', message: { content: [], usage: { input_tokens: 3 } } };

/** Each block is its start, then its deltas. */
const stream = (stop_reason, blocks, usage = { output_tokens: 4 }) => [
  start,
  ...blocks.flatMap(([content_block, ...deltas], index) => [
    { type: 'content_block_start', index, content_block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ]),
  { type: 'message_delta', delta: { stop_reason }, usage },
  { type: 'message_stop' },
];
const read = (events) => scripted('anthropic', [{ events }]).ask();
async function bodyOf(request, options = {}) {
  const { ask, log } = scripted('anthropic', [{ text: 'Hi' }], options);
  await ask(request);
  return log.requests[0].body;
}

test.each([
  ['stop_sequence', 'end'],
  ['model_context_window_exceeded', 'cut'],
  ['pause_turn', 'paused'],
  ['tool_use', 'calls'],
  ['server_timeout', 'unknown'],
])('%s is %s', async (reason, stop) => {
  expect((await read(stream(reason, []))).stop).toBe(stop);
});

test('a discarded reply is counted and nothing of it is kept', async () => {
  const reply = await scripted('anthropic', [
    { text: 'x', calls: [{ name: 'ping' }], stop: 'schema_enforcement_failed' },
  ]).ask();
  expect(reply).toMatchObject({ stop: 'discarded', content: [], tokens: { output: 10 } });
});

test('thinking, server tools and citations go back as they came', async () => {
  const thought = { type: 'thinking', thinking: '', signature: 'c2ln' };
  const citation = { type: 'web_search_result_location', cited_text: 'High at noon.' };
  const whole = [
    thought,
    { type: 'redacted_thinking', data: 'eA==' },
    search,
    found,
    { type: 'not_yet_invented', a: 1 },
  ];
  const cited = [
    { type: 'text', text: '' },
    { type: 'citations_delta', citation },
    { type: 'text_delta', text: 'Noon.' },
  ];
  const { content } = await read(stream('end_turn', [...whole.map((block) => [block]), cited]));
  const { messages } = await bodyOf({ messages: [user('Go.'), assistant(...content), user('More.')] });
  expect(messages[1].content).toEqual([...whole, { type: 'text', text: 'Noon.', citations: [citation] }]);
});

test('a cut reply loses what could not go back', async () => {
  const half = { type: 'input_json_delta', partial_json: '{"query":"ti' };
  const blocks = [
    [search],
    [found],
    [{ ...search, id: 'srv_2' }],
    [{ ...search, id: 'srv_3', input: {} }, half],
    [{ type: 'thinking', thinking: 'So' }],
  ];
  expect((await read(stream('max_tokens', blocks))).content).toEqual([native(search), native(found)]);
});

test('a call that is cut before its arguments is malformed, not empty', async () => {
  const events = stream('max_tokens', [[{ type: 'tool_use', id: 'a', name: 'ping', input: {} }]]);
  const { content } = await read(events.filter(({ type }) => type !== 'content_block_stop'));
  expect(content[0].malformed.error).toMatch(/ended before/);
});

test('a paused server call goes back, unless the user has spoken since', async () => {
  const paused = [user('Go.'), assistant({ type: 'text', text: 'Looking.' }, native(search))];
  const echoed = async (...more) => (await bodyOf({ messages: [...paused, ...more] })).messages[1].content.slice(1);
  expect(await echoed()).toEqual([search]);
  expect(await echoed(assistant(native(found)), user('Thanks.'))).toEqual([search]);
  expect(await echoed(user('Never mind.'))).toEqual([]);
});

test('a restarted stream is read from its second start', async () => {
  const seen = [];
  const step = { text: ['A', 'B'], calls: [{ name: 'ping' }], fault: 'restart' };
  const { content } = await scripted('anthropic', [step]).ask({}, { onText: (text) => seen.push(text) });
  expect(content.map((block) => block.text ?? block.name)).toEqual(['AB', 'ping']);
  expect(seen).toEqual(['A', 'AB', 'A', 'AB']);
});

test('a stream with a missing block or no stop reason is retryable', async () => {
  const two = stream('end_turn', [[{ type: 'text', text: 'a' }], [{ type: 'text', text: 'b' }]]);
  for (const events of [two.filter(({ index }) => index !== 0), stream(null, []), two.slice(0, -1)])
    await expect(read(events)).rejects.toMatchObject({ retryable: true });
});

test('an invalid request that is reported inside the stream is terminal', async () => {
  const error = { type: 'error', error: { type: 'invalid_request_error', message: 'Output blocked' } };
  await expect(read([start, error])).rejects.toMatchObject({ retryable: false });
});

test('server-side compaction is counted', async () => {
  const iterations = [
    { input_tokens: 900, output_tokens: 90 },
    { input_tokens: 3, output_tokens: 4 },
  ];
  expect((await read(stream('end_turn', [], { output_tokens: 4, iterations }))).tokens).toEqual({
    input: 903,
    output: 94,
  });
});

describe('the prompt cache', () => {
  const messages = [user('Go.'), ...['a', 'b'].flatMap((id) => [assistant(call(id)), result(id, id)])];
  const marks = (body) =>
    [...body.tools, ...(body.system ?? []), ...body.messages.flatMap((message) => message.content)]
      .filter((part) => part.cache_control)
      .map((part) => [part.name ?? part.text ?? part.tool_use_id, part.cache_control.ttl]);

  test('marks the instructions and the ends of this request and the last', async () => {
    expect(marks(await bodyOf({ messages }))).toEqual([
      ['Be brief.', undefined],
      ['a', undefined],
      ['b', undefined],
    ]);
  });

  test('marks the last visible tool when there are no instructions', async () => {
    const tools = [tool('ping'), tool('later', { deferred: true })];
    expect(marks(await bodyOf({ messages, tools, instructions: '' }, { cache: '1h' }))).toEqual([
      ['ping', '1h'],
      ['a', '1h'],
      ['b', '1h'],
    ]);
  });

  test('can be turned off', async () => {
    expect(marks(await bodyOf({ messages }, { cache: false }))).toEqual([]);
  });
});

test('server tools, effort and extra fields are sent together', async () => {
  const serverTools = [{ type: 'web_search_20250305', name: 'web_search' }];
  const body = await bodyOf({}, { serverTools, effort: 'max', extra: { output_config: { format: null } } });
  expect([body.tools[0], body.output_config]).toEqual([serverTools[0], { format: null, effort: 'max' }]);
});

test('an error is flagged as one', async () => {
  const failed = { role: 'tool', call: 'b', error: { error: 'DENIED' } };
  const { messages } = await bodyOf({
    messages: [user('Go.'), assistant(call('a'), call('b')), result('a', 1), failed],
  });
  expect(messages[2].content.map((block) => block.is_error)).toEqual([undefined, true]);
});
