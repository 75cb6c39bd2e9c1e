// A mock written by others, so that a misreading of an API cannot hide in both the reader and our own mock.
import { LLMock } from '@copilotkit/aimock';
import { callsIn, textOf } from '../../contracts/wire/conversation';
import { ask, assistant, makers, PROVIDERS, result, user } from './harness';

const mock = new LLMock({ host: '127.0.0.1', port: 0, chunkSize: 3 });
const cities = [{ city: 'Zürich' }, { city: 'Oslo' }];

beforeAll(async () => {
  mock.onToolResult('second', { content: 'Rain in both.' });
  mock.onMessage('weather', {
    toolCalls: cities.map((city, i) => ({ id: ['first', 'second'][i], name: 'ping', arguments: JSON.stringify(city) })),
  });
  mock.onMessage('essay', {
    content: 'To begin',
    finishReason: 'length',
    usage: { input_tokens: 12, output_tokens: 34, prompt_tokens: 12, completion_tokens: 34 },
  });
  mock.onMessage('flaky', { content: 'This will not arrive whole.' }, { truncateAfterChunks: 4, latency: 5 });
  await mock.start();
});
afterAll(() => mock.stop());

describe.each(PROVIDERS)('%s against aimock', (provider) => {
  const send = (...messages) =>
    ask(makers[provider]('m', { apiKey: 'dummy', baseURL: provider === 'openai' ? `${mock.url}/v1` : mock.url }), {
      messages,
    });

  test('calls, results and an answer', async () => {
    const first = await send(user('weather'));
    expect([first.stop, callsIn(first.content).map((call) => call.input)]).toEqual(['calls', cities]);
    const last = await send(
      user('weather'),
      assistant(...first.content),
      result('first', 'rain'),
      result('second', 'rain'),
    );
    expect([last.stop, textOf(last.content)]).toEqual(['end', 'Rain in both.']);
  });

  test('a cut answer and its usage', async () => {
    expect(await send(user('essay'))).toMatchObject({ stop: 'cut', tokens: { input: 12, output: 34 } });
  });

  test('a broken stream', async () => {
    await expect(send(user('flaky'))).rejects.toMatchObject({ retryable: true });
  });

  test.each([
    [429, true],
    [401, false],
  ])('a %i', async (status, retryable) => {
    mock.nextRequestError(status);
    await expect(send(user('weather'))).rejects.toMatchObject({ retryable });
  });
});
