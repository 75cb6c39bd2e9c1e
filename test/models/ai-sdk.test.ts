// Real provider packages on loopback: Google's and Mistral's against given streams, and Bedrock's against aimock.
import { createAmazonBedrock } from '@ai-sdk/amazon-bedrock';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createMistral } from '@ai-sdk/mistral';
import { LLMock } from '@copilotkit/aimock';
import { callsIn, textOf } from '../../contracts/wire/conversation';
import { aiSdk } from '../../models/ai-sdk/ai-sdk';
import { canned, chat, refusal } from './canned';
import { ask, assistant, result, user } from './harness';

const usageMetadata = { promptTokenCount: 10, candidatesTokenCount: 5, thoughtsTokenCount: 20, totalTokenCount: 35 };
const gemini = (parts, finishReason = 'STOP') => [
  { candidates: [{ content: { role: 'model', parts }, finishReason }], usageMetadata },
];

async function google(...responses) {
  const { bodies, options } = await canned(...responses);
  return { bodies, model: aiSdk(createGoogleGenerativeAI(options)('gemini-3-pro')) };
}

test("Gemini's signature goes back with its call, beside an image, and its thinking is counted once", async () => {
  const signed = { functionCall: { name: 'ping', args: { n: 1 } }, thoughtSignature: 'SIGNED' };
  const { bodies, model } = await google(gemini([signed]), gemini([{ text: 'Hi' }]));
  const first = await ask(model);
  expect(first).toMatchObject({ stop: 'calls', tokens: { input: 10, output: 25 } });
  const images = [{ mediaType: 'image/png', data: 'AAAA' }];
  const messages = [user('Go.'), assistant(...first.content), result(callsIn(first.content)[0].id, 'pong', { images })];
  expect(textOf((await ask(model, { messages })).content)).toBe('Hi');
  const parts = bodies[1].contents.flatMap((content) => content.parts);
  expect(parts).toContainEqual(expect.objectContaining({ thoughtSignature: 'SIGNED' }));
  expect(parts).toContainEqual({ inlineData: { mimeType: 'image/png', data: 'AAAA' } });
});

test.each([
  ['a malformed call', gemini([], 'MALFORMED_FUNCTION_CALL'), 'discarded'],
  ['a cut reply', gemini([{ text: 'To be' }], 'MAX_TOKENS'), 'cut'],
  ['a filtered reply', gemini([], 'SAFETY'), 'refused'],
  [
    'a long prompt',
    refusal('The input token count (9) exceeds the maximum number of tokens allowed (8).', 400, {
      code: 400,
      status: 'X',
    }),
    'full',
  ],
])("Gemini's word on %s is read", async (_, response, stop) => {
  expect((await ask((await google(response)).model)).stop).toBe(stop);
});

test.each([
  [429, true],
  [401, false],
])('after a %i, retryable is %s', async (status, retryable) => {
  const { model } = await google(refusal('Not now.', status, { code: status, status: 'X' }));
  await expect(ask(model)).rejects.toMatchObject({ retryable, message: expect.stringContaining('Not now.') });
});

test('Mistral makes a call and gets its result', async () => {
  const tool_calls = [{ id: 'abcdefghi', function: { name: 'ping', arguments: '{"n":1}' } }];
  const usage = { prompt_tokens: 7, completion_tokens: 3, total_tokens: 10 };
  const { bodies, options } = await canned(chat({ tool_calls }, 'tool_calls', { usage }), chat({ content: 'Hi' }));
  const model = aiSdk(createMistral(options)('mistral-large-latest'), { extra: { temperature: 0.5 } });
  const first = await ask(model);
  expect(first).toMatchObject({ stop: 'calls', content: [{ input: { n: 1 } }], tokens: { input: 7, output: 3 } });
  await ask(model, { messages: [user('Go.'), assistant(...first.content), result('abcdefghi', 'pong')] });
  expect([bodies[1].temperature, bodies[1].messages.at(-1)]).toMatchObject([
    0.5,
    { tool_call_id: 'abcdefghi', content: 'pong' },
  ]);
});

test('Bedrock makes a call and gets its result', async () => {
  const mock = new LLMock({ host: '127.0.0.1', port: 0 });
  mock.onToolResult('first', { content: 'Rain.' });
  mock.onMessage('weather', { toolCalls: [{ id: 'first', name: 'ping', arguments: '{"city":"Oslo"}' }] });
  await mock.start();
  try {
    const model = aiSdk(
      createAmazonBedrock({ baseURL: mock.url, region: 'us-east-1', apiKey: 'dummy' })('amazon.nova-pro-v1:0'),
    );
    const first = await ask(model, { messages: [user('weather')] });
    expect(callsIn(first.content)).toMatchObject([{ input: { city: 'Oslo' } }]);
    const last = await ask(model, {
      messages: [user('weather'), assistant(...first.content), result('first', 'rain')],
    });
    expect([last.stop, textOf(last.content)]).toEqual(['end', 'Rain.']);
  } finally {
    await mock.stop();
  }
});

test.each([
  ['google/gemini-3-pro', /takes a language model/],
  [{ specificationVersion: 'v2', provider: 'p', modelId: 'm', doStream() {} }, /v3 or v4/],
])('aiSdk(%j) is refused', (model, message) => expect(() => aiSdk(model)).toThrow(message));
