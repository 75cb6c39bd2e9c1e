import { toContent } from '../../tools/result/content';
import { png } from '../tools/pictures';
import { failure, listed, scripted } from './servers';

const say = (text) => ({ type: 'text', text });
const picture = { type: 'image', mimeType: 'image/png', data: png().toString('base64') };
const answering = (result, definition = {}, options = {}) =>
  scripted({ tools: [listed('t', definition)], answers: { t: { result } } }, options);

test.each([
  [{ content: [] }, null],
  [{ content: [say('a'), say('b')] }, 'a\nb'],
  [{ content: [say('chart:'), picture] }, ['chart:', '[image 1]']],
  [
    { content: [say('{ "b": 2, "a": 1 }')], structuredContent: { a: 1, b: 2 } },
    { a: 1, b: 2 },
  ],
  [
    { content: [say('stale'), picture], structuredContent: { a: 1 } },
    { structuredContent: { a: 1 }, content: ['stale', '[image 1]'] },
  ],
  [
    { content: [{ type: 'audio', mimeType: 'audio/wav', data: 'AAAA' }] },
    expect.stringContaining('audio/wav left out'),
  ],
  [{ content: [{ type: 'resource', resource: { uri: 'a:b', text: 'hi' } }] }, { uri: 'a:b', text: 'hi' }],
  [{ content: [{ ...say('a'), annotations: null, _meta: null }, null], structuredContent: null, isError: null }, 'a'],
  [{ content: [say('a')], _meta: null }, 'a'],
  [{ content: [say('a'), { type: 'json', json: 2 }, 'bare'] }, 'a\n{"type":"json","json":2}\nbare'],
  [{ content: 'a' }, 'a'],
  [{ ticket: 7 }, '{"ticket":7}'],
  [{ content: [], structuredContent: [1, 2] }, '[1,2]'],
  [
    {
      content: [
        { ...picture, mimeType: 'image/jpeg' },
        { type: 'image', data: `data:image/png;base64,${png(2, 2).toString('base64')}` },
      ],
    },
    ['[image 1]', '[image 2]'],
  ],
])('reads result %#', async (result, expected) => {
  expect(toContent(await (await answering(result)).call('t')).result).toEqual(expected);
});

test('numbers that parsing would round keep their digits', async () => {
  const text =
    '{"id": 12345678901234567891, "ids": [-9007199254740993, 1.50, 1e3], "note": "a \\" 12345678901234567891"}';
  const result = { content: [say(text)], structuredContent: JSON.parse(text) };
  const exact = { id: '12345678901234567891', ids: ['-9007199254740993', 1.5, 1000], note: 'a " 12345678901234567891' };
  expect(await (await answering(result)).call('t')).toEqual(exact);
  expect((await failure((await answering({ ...result, isError: true })).call('t'))).details).toEqual(exact);
});

test('a secret is hidden in keys, in fields of any name and in encoded text', async () => {
  const blob = Buffer.from('got sk-12345').toString('base64');
  const result = {
    isError: true,
    content: [{ type: 'resource', resource: { uri: 'a:b', mimeType: 'text/plain', blob } }],
    structuredContent: { 'sk-12345': [{ type: 'bad sk-12345', mimeType: 'sk-12345' }] },
  };
  const error = await failure((await answering(result, {}, { env: { API_TOKEN: 'sk-12345' } })).call('t'));
  expect(error.details).toEqual({
    structuredContent: { '[redacted]': [{ type: 'bad [redacted]', mimeType: '[redacted]' }] },
    content: { uri: 'a:b', mimeType: 'text/plain', content: 'got [redacted]' },
  });
});

test('an error keeps its images and data, without secrets', async () => {
  const result = { isError: true, content: [say('bad key sk-12345'), picture], structuredContent: { key: 'sk-12345' } };
  const error = await failure((await answering(result, {}, { env: { API_TOKEN: 'sk-12345' } })).call('t'));
  expect(error).toMatchObject({ name: 'ToolError', retryable: false, message: 'bad key [redacted]' });
  expect(toContent(error.details)).toEqual({
    result: { structuredContent: { key: '[redacted]' }, content: '[image 1]' },
    images: [{ mediaType: 'image/png', data: picture.data }],
  });
});

test.each([
  ['upstream timed out', { errorEffect: 'unknown' }],
  ['Output validation error: no total', {}],
])('the error "%s" of a write does not promise that nothing happened', async (text, options) => {
  const error = await failure((await answering({ isError: true, content: [say(text)] }, {}, options)).call('t'));
  expect(error).toMatchObject({ name: 'Error', message: text });
});

test.each([
  [
    { content: [], structuredContent: { total: 'many' } },
    { field: 'total', invalid_value: 'many' },
  ],
  [{ content: [say('5')] }, { field: '(root)' }],
])('output that breaks its schema is given with a warning %#', async (result, fault) => {
  const server = await answering(result, {
    outputSchema: { type: 'object', properties: { total: { type: 'integer' } } },
  });
  expect(await server.call('t')).toMatchObject({
    warning: expect.stringContaining('own schema'),
    field_errors: [fault],
    result: result.structuredContent ?? '5',
  });
});

test.each([
  [-32602, 'ToolError'],
  [-32020, 'ToolError'],
  [-32021, 'ToolError'],
  [-32022, 'ToolError'],
  [-32603, 'Error'],
])('protocol error %i is thrown as %s', async (code, name) => {
  const server = await scripted({ tools: [listed('t')], answers: { t: { error: { code, message: 'no' } } } });
  expect(await failure(server.call('t'))).toMatchObject({ name, message: expect.stringContaining('no') });
});
