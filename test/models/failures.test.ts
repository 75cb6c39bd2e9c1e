import { startMockApi } from '../support/mock-api';
import { ask, makers, PROVIDERS, useMock } from './harness';

const { scripted } = useMock();
const failure = (promise) =>
  promise.then(
    (reply) => Promise.reject(new Error(`got ${JSON.stringify(reply)}`)),
    (error) => error,
  );

describe.each(PROVIDERS)('%s failures', (provider) => {
  const failureOf = (step, options = {}) => failure(scripted(provider, [step], options).ask());

  test.each([408, 409, 429, 500, 502, 503, 529])('%i is retryable, and is requested once', async (status) => {
    const { ask, log } = scripted(provider, () => ({ error: { status } }));
    expect(await failure(ask())).toMatchObject({ name: 'ModelError', retryable: true, retryAfterMs: undefined });
    expect(log.count).toBe(1);
  });

  test.each([
    [{ 'retry-after': '4' }, 4000],
    [{ 'retry-after': '4', 'retry-after-ms': '250' }, 250],
    [{ 'retry-after': 'soon' }, undefined],
    [{ 'retry-after': '-1' }, undefined],
    [{ 'retry-after': 'Mon, 01 Jan 2001 00:00:00 GMT' }, undefined],
  ])('%j asks for a wait of %s ms', async (headers, ms) => {
    expect((await failureOf({ error: { status: 429, headers } })).retryAfterMs).toBe(ms);
  });

  test('Retry-After can be a date', async () => {
    const headers = { 'retry-after': new Date(Date.now() + 3_600_000).toUTCString() };
    expect((await failureOf({ error: { status: 503, headers } })).retryAfterMs / 3_600_000).toBeCloseTo(1, 1);
  });

  test.each([
    [{ status: 401 }, new RegExp(`${provider.toUpperCase()}_API_KEY`)],
    [{ status: 403 }, /permissions/],
    [{ status: 404 }, /model's id/],
    [{ status: 402 }, /add credit/],
    [{ status: 429, code: 'enforced_spend_limit_reached' }, /spend limit/],
    [{ status: 429, code: 'contract_spend_limit_reached', headers: { 'x-should-retry': 'true' } }, /spend limit/],
    [{ status: 429, code: 'insufficient_quota' }, /quota/],
    [{ status: 400, message: 'Your credit balance is too low' }, /add credit/],
    [{ status: 400, message: 'unknown field colour' }, /invalid.*unknown field colour/],
    [{ status: 500, message: 'tools param requires --jinja flag' }, /--jinja/],
  ])('%j is terminal and says what to do', async (error, remedy) => {
    expect(await failureOf({ error })).toMatchObject({ retryable: false, message: expect.stringMatching(remedy) });
  });

  test('a server can call a 400 passing', async () => {
    expect((await failureOf({ error: { status: 400, headers: { 'x-should-retry': 'true' } } })).retryable).toBe(true);
  });

  test.each([
    { status: 413 },
    { status: 400, message: 'prompt is too long: 250000 tokens > 200000 maximum' },
    { status: 400, message: 'input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000' },
    { status: 400, message: 'Input is too long for requested model.' },
    { status: 400, message: 'messages.1.content.0: The block is bound to a different conversation' },
    { status: 400, code: 'context_length_exceeded' },
    { status: 429, message: 'Request too large for gpt-4o on tokens per min' },
    { status: 400, message: 'the request exceeds the available context size, try increasing it' },
    { status: 500, message: 'prompt too long; exceeded max context length by 12 tokens' },
    { status: 400, body: { object: 'error', message: "This model's maximum context length is 4096 tokens." } },
  ])('%j means that the conversation is full', async (error) => {
    const reply = await scripted(provider, [{ error }]).ask();
    expect(reply).toEqual({ stop: 'full', content: [], tokens: { input: 0, output: 0 }, detail: expect.any(String) });
  });

  test.each([
    ['drop', /terminated|closed|Connection/i],
    ['end', /ended before/],
    ['error', /Overloaded/],
  ])('a stream that fails by %s after a whole call is retryable', async (fault, message) => {
    const error = await failureOf({ calls: [{ name: 'ping' }], fault });
    expect(error).toMatchObject({ retryable: true, message: expect.stringMatching(message) });
  });

  test.each(['stall', 'hang'])('silence (%s) ends at the idle timeout', async (fault) => {
    const error = await failureOf({ text: 'Hi', fault }, { idleTimeout: '200ms' });
    expect(error).toMatchObject({ retryable: true, message: expect.stringMatching(/timed out|timeout/i) });
  });

  test('a stream may outlast the idle timeout while it keeps talking', async () => {
    const step = { text: Array(50).fill('.'), paceMs: 40 };
    expect((await scripted(provider, [step], { idleTimeout: 1500 }).ask()).content[0].text).toHaveLength(50);
  });

  test('a response with no events points at the base URL', async () => {
    expect(await failureOf({ events: [] })).toMatchObject({
      retryable: true,
      message: expect.stringMatching(/base URL/),
    });
  });

  test('a server that is down is retryable, with the reason', async () => {
    const gone = await startMockApi();
    await gone.close();
    const error = await failure(ask(makers[provider]('m', gone.options(provider))));
    expect(error).toMatchObject({ retryable: true, message: expect.stringMatching(/ECONNREFUSED/) });
  });

  test('cancelling in mid-stream throws the reason', async () => {
    const stop = new AbortController();
    const reason = new Error('cancelled');
    const { ask } = scripted(provider, [{ text: 'Hi', fault: 'stall' }]);
    expect(await failure(ask({}, { signal: stop.signal, onText: () => stop.abort(reason) }))).toBe(reason);
  });
});
