import { ask, makers } from './harness';

jest.mock('@anthropic-ai/sdk', () => {
  throw new Error('loaded the SDK');
});
jest.mock('openai', () => {
  throw new Error('loaded the SDK');
});

test.each(Object.keys(makers))('%s() loads its SDK at the first request, not before', async (provider) => {
  const model = makers[provider]('m', { apiKey: 'dummy', baseURL: 'http://127.0.0.1:1' });
  await expect(ask(model)).rejects.toThrow('loaded the SDK');
});
