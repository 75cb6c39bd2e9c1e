import { Anthropic } from '@anthropic-ai/sdk';
import { OpenAI } from 'openai';
import { ask, makers, PROVIDERS, useMock } from './harness';

const { api, scripted } = useMock();
const answer = () => ({ text: 'Hi' });

describe.each(PROVIDERS)('%s credentials', (provider) => {
  const make = makers[provider];
  const variable = `${provider.toUpperCase()}_API_KEY`;

  test('the key and the address come from the environment, at the first request', async () => {
    const log = api().script('from-env', answer);
    const model = make('from-env');
    Object.assign(process.env, api().env);
    await ask(model);
    expect(log.requests[0].headers.authorization).toBe(`Bearer ${api().env[variable]}`);
  });

  test('a key that no header can carry is refused and not quoted', async () => {
    const { ask, log } = scripted(provider, answer, { apiKey: 'first-line\nsecond-line' });
    const error = await ask().catch((thrown) => thrown);
    expect(error).toMatchObject({ retryable: false, message: expect.stringContaining(variable) });
    expect(error.message).not.toContain('first-line');
    expect(log.count).toBe(0);
  });

  test.each([401, 500, 413])('a %i that quotes the key does not pass it on', async (status) => {
    const message = 'Refused hunter2-hunter2, also known as sk-proj-ab****wxyz';
    const outcome = await scripted(provider, [{ error: { status, message } }], { apiKey: 'hunter2-hunter2' })
      .ask()
      .catch((error) => ({ detail: error.stack }));
    expect(outcome.detail).toContain('Refused [redacted], also known as [redacted]');
  });

  test('the spec holds neither the key nor the address', () => {
    const { spec } = make('m', { apiKey: 'hunter2', baseURL: api().url });
    expect(JSON.stringify(spec)).not.toMatch(/hunter2|127\.0\.0\.1/);
  });

  test("a user's client carries the request, with its retries off", async () => {
    const log = api().script('own', [{ error: { status: 500 } }, { text: 'Hi' }]);
    const settings = { ...api().options(provider), maxRetries: 5, defaultHeaders: { 'x-team': 'billing' } };
    const model = make('own', { client: provider === 'openai' ? new OpenAI(settings) : new Anthropic(settings) });
    await expect(ask(model)).rejects.toMatchObject({ retryable: true });
    expect((await ask(model)).stop).toBe('end');
    expect(log.requests.map((request) => request.headers['x-team'])).toEqual(['billing', 'billing']);
  });
});

test('anthropic() names the missing key, and works once it is set', async () => {
  const log = api().script('no-key', answer);
  const model = makers.anthropic('no-key', { baseURL: api().url });
  await expect(ask(model)).rejects.toMatchObject({
    retryable: false,
    message: expect.stringMatching(/ANTHROPIC_API_KEY/),
  });
  process.env.ANTHROPIC_AUTH_TOKEN = 'dummy-token';
  await ask(model);
  expect(log.requests.map((request) => request.headers.authorization)).toEqual(['Bearer dummy-token']);
});

test('openai() names the missing key', async () => {
  // With no base URL there is no loopback to aim at, so a request could only be made through this.
  const fetch = jest.spyOn(globalThis, 'fetch').mockRejectedValue(new Error('no request may be made'));
  await expect(ask(makers.openai('gpt-5'))).rejects.toMatchObject({
    retryable: false,
    message: expect.stringMatching(/OPENAI_API_KEY/),
  });
  fetch.mockRestore();
});

test("a server named in code gets nothing of the environment's OpenAI account", async () => {
  Object.assign(process.env, { OPENAI_API_KEY: 'own-key', OPENAI_ADMIN_KEY: 'own-admin', OPENAI_ORG_ID: 'own-org' });
  const { ask, log } = scripted('openai', answer, { apiKey: undefined });
  await ask();
  expect(log.requests[0].headers.authorization).toBeUndefined();
  expect(JSON.stringify(log.requests[0].headers)).not.toContain('own-');
});
