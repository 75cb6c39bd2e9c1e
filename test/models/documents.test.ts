// Attached images and PDFs, as each API is sent them.
import { createAmazonBedrock } from '@ai-sdk/amazon-bedrock';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createMistral } from '@ai-sdk/mistral';
import { UnsupportedFunctionalityError } from '@ai-sdk/provider';
import { aiSdk } from '../../models/ai-sdk/ai-sdk';
import { anthropic } from '../../models/anthropic/anthropic';
import { openai } from '../../models/openai/openai';
import { canned, chat, refusal } from './canned';
import { ask, assistant, tool, useMock, user } from './harness';

const mock = useMock();
const HI = chat({ content: 'Hi' });
const [PNG_URL, PDF_URL] = ['data:image/png;base64,AAAA', 'data:application/pdf;base64,BBBB'];
const images = [{ mediaType: 'image/png', data: 'AAAA' }];
const pdf = (name, data = 'BBBB') => ({ mediaType: 'application/pdf', name, data });
const messages = [user('Read.', { images, documents: [pdf('bill.pdf')] })];

test.each([
  [
    'Anthropic',
    (options) => anthropic('m', options),
    (body) => body.messages[0].content,
    [
      { type: 'text', text: 'Read.' },
      { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } },
      { type: 'document', title: 'bill.pdf', source: { type: 'base64', media_type: 'application/pdf', data: 'BBBB' } },
    ],
  ],
  [
    'Chat Completions',
    (options) => openai('m', options),
    (body) => body.messages[1].content,
    [
      { type: 'text', text: 'Read.' },
      { type: 'image_url', image_url: { url: PNG_URL } },
      { type: 'file', file: { filename: 'bill.pdf', file_data: PDF_URL } },
    ],
  ],
  [
    'the Responses API',
    (options) => openai('m', { ...options, api: 'responses' }),
    (body) => body.input[0].content,
    [
      { type: 'input_text', text: 'Read.' },
      { type: 'input_image', image_url: PNG_URL },
      { type: 'input_file', filename: 'bill.pdf', file_data: PDF_URL },
    ],
  ],
  [
    "the AI SDK's Google package",
    (options) => aiSdk(createGoogleGenerativeAI(options)('gemini-3-pro')),
    (body) => body.contents[0].parts,
    [
      { text: 'Read.' },
      { inlineData: { mimeType: 'image/png', data: 'AAAA' } },
      { inlineData: { mimeType: 'application/pdf', data: 'BBBB' } },
    ],
  ],
  [
    "the AI SDK's Mistral package",
    (options) => aiSdk(createMistral(options)('mistral-large-latest')),
    (body) => body.messages[1].content,
    [{ text: 'Read.' }, { image_url: PNG_URL }, { document_url: PDF_URL }],
  ],
  [
    "the AI SDK's Bedrock package",
    (options) => aiSdk(createAmazonBedrock({ ...options, region: 'us-east-1' })('amazon.nova-pro-v1:0')),
    (body) => body.messages[0].content,
    [
      { text: 'Read.' },
      { image: { format: 'png', source: { bytes: 'AAAA' } } },
      { document: { format: 'pdf', source: { bytes: 'BBBB' } } },
    ],
  ],
])('an image and a PDF are sent through %s', async (_, make, contentOf, expected) => {
  const { bodies, options } = await canned(refusal('Not now.', 503));
  await expect(ask(make(options), { messages })).rejects.toMatchObject({ retryable: true });
  expect(bodies.map(contentOf)).toMatchObject([expected]);
});

test('a PDF with no name gets the one that OpenAI requires', async () => {
  const { bodies, options } = await canned(HI);
  await ask(openai('m', options), { messages: [user('Read.', { documents: [pdf(undefined)] })] });
  expect(bodies[0].messages[1].content[1].file.filename).toBe('document.pdf');
});

test.each([
  ['unsupported content[].type', 500],
  ['Unknown part type: file', 400],
  ['invalid message format', 400],
  ['Failed to deserialize the JSON body: messages[1]: unknown variant `file`, expected `text`', 422],
])('after "%s", the model is told of the PDF, keeps the image, and is not sent the PDF again', async (said, status) => {
  const { bodies, options } = await canned(refusal(said, status), HI);
  const model = openai('m', options);
  expect((await ask(model, { messages })).stop).toBe('end');
  await ask(model, { messages });
  expect(bodies).toEqual([expect.anything(), bodies[1], bodies[1]]);
  expect(bodies[1].messages[1].content).toEqual([
    { type: 'text', text: 'Read.' },
    { type: 'image_url', image_url: { url: PNG_URL } },
    { type: 'text', text: 'Refused by the model server, so not shown: the PDF bill.pdf.' },
  ]);
});

test('a PDF that Anthropic cannot read is left out, and one that it has read stays', async () => {
  const error = {
    status: 400,
    message: 'messages.2.content.1.pdf.source.base64.data: The PDF specified was not valid.',
  };
  const { ask, log } = mock.scripted('anthropic', [{ error }, { text: 'Hi' }]);
  const more = [assistant({ type: 'text', text: 'Paid.' }), user('And this?', { documents: [pdf('cut.pdf', 'CCCC')] })];
  expect((await ask({ messages: [...messages, ...more] })).stop).toBe('end');
  expect(JSON.stringify(log.requests[1].body)).toMatch(/^(?!.*CCCC).*BBBB.*not shown: the PDF cut\.pdf/);
});

test('an AI SDK package that refuses a PDF by itself is asked again without it', async () => {
  const { bodies, options } = await canned(HI);
  const inner = createMistral(options)('mistral-large-latest');
  const { specificationVersion, provider, modelId } = inner;
  const doStream = async (request) => {
    if (!JSON.stringify(request.prompt).includes('BBBB')) return inner.doStream(request);
    throw new UnsupportedFunctionalityError({ functionality: 'Non-image file content parts' });
  };
  await ask(aiSdk({ specificationVersion, provider, modelId, doStream }), { messages });
  expect(JSON.stringify(bodies)).toContain('not shown: the PDF bill.pdf');
});

test("a refused schema with a field named 'document' does not cost the PDF", async () => {
  const said =
    "Invalid schema for function 'ping': In context=('properties', 'document'), 'maxLength' is not permitted.";
  const { bodies, options } = await canned(refusal(said), HI);
  const inputSchema = { type: 'object', properties: { document: { type: 'string', maxLength: 9 } } };
  await ask(openai('m', options), { messages, tools: [tool('ping', { inputSchema })] });
  expect(JSON.stringify(bodies[1].messages)).toContain(PDF_URL);
});
