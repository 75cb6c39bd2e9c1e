import { OpenAI } from 'openai';
import { OpenAI as OpenAI7 } from 'openai-7';
import { openai } from '../../models/openai/openai';
import { canned, chat } from './canned';
import { ask, assistant, result, user } from './harness';

const reasoning = { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'SEALED' };
const functionCall = { type: 'function_call', id: 'fc_1', call_id: 'call_1', name: 'ping', arguments: '{"n":1}' };
const message = (text, more = {}) => ({
  type: 'message',
  id: 'msg_1',
  content: [{ type: 'output_text', text }],
  ...more,
});
const usage = { input_tokens: 100, output_tokens: 40, input_tokens_details: { cached_tokens: 60 } };
const completed = (...output) => [{ type: 'response.completed', response: { output, usage } }];

async function read(events) {
  return ask(openai('gpt-6-astra', { ...(await canned(events)).options, api: 'responses' }));
}

describe.each([
  ['openai 6', OpenAI],
  ['openai 7', OpenAI7],
])('through %s', (_, Client) => {
  test('reasoning goes back with its call, and nothing is stored', async () => {
    const { bodies, options } = await canned(completed(reasoning, functionCall), completed(message('Hi')));
    const model = openai('gpt-6-astra', { client: new Client(options), api: 'responses', effort: 'low' });
    const first = await ask(model);
    expect(first).toMatchObject({ stop: 'calls', tokens: { input: 40, output: 40, cacheRead: 60 } });
    const last = await ask(model, { messages: [user('Go.'), assistant(...first.content), result('call_1', 'pong')] });
    expect(last).toMatchObject({ stop: 'end', content: [{ text: 'Hi' }] });
    expect(bodies[1]).toMatchObject({
      store: false,
      include: ['reasoning.encrypted_content'],
      reasoning: { effort: 'low' },
      instructions: 'Be brief.',
      tools: [{ type: 'function', name: 'ping', strict: false }],
      input: [
        { role: 'user' },
        reasoning,
        functionCall,
        { type: 'function_call_output', call_id: 'call_1', output: 'pong' },
      ],
    });
  });

  test('Chat Completions is read too', async () => {
    const client = new Client((await canned(chat({ content: 'Hi' }))).options);
    expect((await ask(openai('m', { client }))).content).toEqual([{ type: 'text', text: 'Hi' }]);
  });
});

test.each([
  ['reasoning alone', completed(reasoning), { stop: 'discarded' }],
  ['a refusal', completed({ type: 'message', content: [{ refusal: 'No.' }] }), { stop: 'refused', detail: 'No.' }],
  ['commentary alone', completed(message('I will look.', { phase: 'commentary' })), { stop: 'calls' }],
  [
    'commentary and an answer',
    completed(message('Hm.', { phase: 'commentary' }), message('Four.', { phase: 'final_answer' })),
    { stop: 'end', content: [{ type: 'native' }, { text: 'Four.' }] },
  ],
  [
    'a cut call',
    [
      {
        type: 'response.incomplete',
        response: { output: [{ ...functionCall, arguments: '' }], incomplete_details: { reason: 'max_output_tokens' } },
      },
    ],
    { stop: 'cut', content: [{ malformed: {} }] },
  ],
  [
    'a prompt that is too long',
    [{ type: 'response.failed', response: { error: { code: 'context_length_exceeded' } } }],
    { stop: 'full' },
  ],
])('%s is read', async (_, events, expected) => expect(await read(events)).toMatchObject(expected));

test('a stream that ends early is retried', async () => {
  await expect(read([{ type: 'response.output_text.delta', delta: 'Hi' }])).rejects.toMatchObject({ retryable: true });
});

test("OpenAI's own host gets Responses, and a plan that names no API keeps Chat Completions", async () => {
  expect(openai('gpt-6-astra', { baseURL: 'https://api.openai.com/v1' }).spec.settings.api).toBe('responses');
  const { bodies, options } = await canned(chat({ content: 'Hi' }));
  const model = openai('gpt-6-astra', { ...options, api: 'responses' });
  await ask(model, { spec: { ...model.spec, settings: { maxTokensField: 'max_completion_tokens' } } });
  expect(bodies[0].messages).toHaveLength(2);
});
