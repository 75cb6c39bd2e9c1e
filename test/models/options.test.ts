import { dollarsFor } from '../../contracts/model';
import { retryDelay } from '../../contracts/retry';
import { makers, PROVIDERS } from './harness';

const { anthropic, openai } = makers;

describe.each(PROVIDERS)('%s options', (provider) => {
  const make = makers[provider];

  test.each([
    [{ max_tokens: 5 }, /max_tokens is no option. Use maxTokens/],
    [{ maxTokens: 0 }, /maxTokens must be a whole number/],
    [{ contextWindow: '8k' }, /contextWindow must be a whole number/],
    [{ maxTokens: 900_000 }, /no room for a prompt/],
    [{ retry: { attempts: 2 } }, /retry.attempts is no setting/],
    [{ price: { input: 1 } }, /price must be/],
    [{ price: { input: 1, output: 2, cached: 1 } }, /price must be/],
    [{ effort: 'huge' }, /effort must be one of/],
    [{ idleTimeout: 'long' }, /idleTimeout/],
    [{ idleTimeout: 0 }, /idleTimeout/],
    [{ baseURL: 'localhost:11434' }, /http:\/\//],
    [{ baseURL: 'http://me:pw@127.0.0.1' }, /user or a password/],
    [{ client: {} }, /SDK client/],
    [{ client: {}, apiKey: 'k' }, /its own key/],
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
  expect(() => openai('m', { serverTools: [] })).toThrow(/serverTools is no option/);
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
    expect(cost('claude-opus-5-6', { output: 1e6 })).toBe(20);
    expect(cost('claude-opus-5-6', { cacheWrite: 1 })).toBeNull();
  });

  test('a long prompt is priced at its tier, also under a dated id', () => {
    expect(cost('claude-haiku-5-5-20260101', { input: 1e6 })).toBeCloseTo(0.5);
  });

  test('a given price replaces the table', () => {
    expect(cost('claude-haiku-5-5', { input: 1e6 }, { price: { input: 7, output: 9 } })).toBe(7);
  });
});
