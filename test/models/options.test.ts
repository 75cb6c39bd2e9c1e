import { retryDelay } from '../../contracts/rules/retry';
import { dollarsFor } from '../../contracts/wire/model';
import { makers, PROVIDERS } from './harness';

const { anthropic, openai } = makers;

describe.each(PROVIDERS)('%s options', (provider) => {
  const make = makers[provider];

  test.each([
    [{ max_tokens: 5 }, /max_tokens is no setting. The nearest are maxTokens/],
    [{ maxTokens: 0 }, /maxTokens must be a whole number/],
    [{ contextWindow: '8k' }, /contextWindow must be a whole number/],
    [{ maxTokens: 900_000 }, /no room for a prompt/],
    [{ retry: { attempts: 2 } }, /retry.attempts is no setting/],
    [{ price: { input: 1 } }, /price.output must be/],
    [{ price: { input: 1, output: 2, cached: 1 } }, /price.cached is no setting/],
    [{ effort: 'huge' }, /effort must be .*'high'/],
    [{ idleTimeout: 'long' }, /idleTimeout/],
    [{ idleTimeout: 0 }, /idleTimeout/],
    [{ baseURL: 'localhost:11434' }, /http:\/\//],
    [{ baseURL: 'http://me:pw@127.0.0.1' }, /user or a password/],
    [{ client: {} }, /SDK client/],
    [{ client: { messages: { create() {} }, chat: { completions: { create() {} } } }, apiKey: 'k' }, /its own key/],
    [{ extra: { messages: [] } }, /extra.messages is set by Perdure/],
    [{ extra: { mcp_servers: [{ authorization_token: 't' }] } }, /authorization_token would be stored/],
    [null, /object of options/],
  ])('%j is refused', (options, message) => {
    expect(() => make('m', options)).toThrow(message);
  });

  test('a missing id is refused', () => {
    expect(() => make(undefined)).toThrow(/model's id/);
  });

  test('the default retries ride out six to seven hours', () => {
    const { retry } = make('m').spec;
    const waits = Array.from({ length: retry.maximumAttempts - 1 }, (_, i) =>
      retryDelay({ ...retry, jitter: 0 }, i + 1),
    );
    expect(Math.floor(waits.reduce((a, b) => a + b) / 3_600_000)).toBe(6);
  });

  test('a small window lowers the default reply size', () => {
    expect(make('m', { contextWindow: 8000 }).spec.maxTokens).toBe(2000);
  });

  test('an unknown model has no price, and its spec is plain JSON', () => {
    const { spec } = make('m', { effort: undefined });
    expect(spec).not.toHaveProperty('price');
    expect(JSON.parse(JSON.stringify(spec))).toStrictEqual(spec);
  });
});

test("one provider's options are refused by the other", () => {
  expect(() => openai('m', { serverTools: [] })).toThrow(/serverTools is no setting/);
  expect(() => anthropic('m', { serverTools: ['web_search'] })).toThrow(/list of tool definitions/);
});

describe('prices', () => {
  const cost = (id, tokens, options = {}) =>
    dollarsFor({ input: 0, output: 0, ...tokens }, anthropic(id, options).spec.price);

  test('the hour-long cache costs more to write', () => {
    expect(cost('claude-sonnet-5-6', { cacheWrite: 1e6 })).toBe(2.5);
    expect(cost('claude-sonnet-5-6', { cacheWrite: 1e6 }, { cache: '1h' })).toBe(4);
  });

  test('a rate that is not known makes the cost unknown', () => {
    expect(cost('claude-fable-5-2', { output: 1e6 })).toBe(40);
    expect(cost('claude-fable-5-2', { cacheRead: 1 })).toBeNull();
  });

  test.each([
    ['claude-opus-5-6', { input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5 }, 1_000_000],
    ['claude-sonnet-4-6', { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 }, 1_000_000],
    ['claude-haiku-4-5', { input: 1, output: 5, cacheRead: 0.1, cacheWrite: 1.25 }, 200_000],
  ])('%s has every rate and its window', (id, price, contextWindow) => {
    expect(anthropic(id).spec).toMatchObject({ price, contextWindow });
  });

  test("past 272,000 tokens OpenAI's input costs twice as much, and its output half as much again", () => {
    const { price } = openai('gpt-6-astra').spec;
    expect(dollarsFor({ input: 1e6, output: 1e6 }, price)).toBe(2 * price.input + 1.5 * price.output);
  });

  test('a long prompt is priced at its tier, also under a dated id', () => {
    expect(cost('claude-haiku-5-5-20260101', { input: 1e6 })).toBeCloseTo(0.5);
  });

  test('a given price replaces the table', () => {
    expect(cost('claude-haiku-5-5', { input: 1e6 }, { price: { input: 7, output: 9 } })).toBe(7);
  });
});

test.each([
  ['gpt-6-astra', undefined, 'responses', 1_050_000, 32_000, true],
  ['gpt-4o', 'https://api.openai.com/v1', 'responses', 128_000, 16_384, true],
  ['deepseek-chat', 'https://api.deepseek.com/v1', 'chat', 1_000_000, 32_000, true],
  ['claude-opus-5-6', 'http://127.0.0.1:4000', 'chat', 1_000_000, 32_000, true],
  ['unheard-of', 'https://models.example.com/v1', 'chat', 128_000, 16_384, false],
  ['deepseek-r1:8b', 'http://localhost:11434/v1', 'chat', 32_768, 4096, false],
  ['gpt-oss-20b', 'http://192.168.1.5:8000/v1', 'chat', 32_768, 4096, false],
])('%s at %s uses %s, with a window of %i and replies of %i', (id, baseURL, api, contextWindow, maxTokens, priced) => {
  delete process.env.OPENAI_BASE_URL;
  const { spec } = openai(id, { baseURL });
  expect(spec).toMatchObject({ contextWindow, maxTokens, settings: { api } });
  expect('price' in spec).toBe(priced);
});

test.each([{ extra: { seed: 1 } }, { maxTokensField: 'max_tokens' }])(
  'options for Chat Completions keep it: %j',
  (options) => {
    expect(openai('gpt-4o', options).spec.settings.api).toBe('chat');
  },
);
