import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { embeddings } from '../../tools/search/embeddings';

const KEY = 'dummy-embedding-key';
let answer: (body) => unknown;
let requests: object[];
let baseURL: string;
const server = createServer(async (request, response) => {
  const body = await json(request);
  requests.push({ url: request.url, authorization: request.headers.authorization, ...body });
  const [status, reply] = answer(body) ?? [];
  if (status) response.writeHead(status).end(typeof reply === 'string' ? reply : JSON.stringify(reply));
});

beforeAll(async () => {
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  baseURL = `http://127.0.0.1:${server.address().port}/v1`;
});
beforeEach(() => {
  requests = [];
  answer = ({ input }) => [200, { data: input.map((text, index) => ({ index, embedding: [text.length] })).reverse() }];
});
afterAll(() => {
  server.closeAllConnections();
  server.close();
});

test('sends batches and returns vectors in the order of the texts', async () => {
  const embedder = embeddings({ baseURL, model: 'm', apiKey: KEY, batchSize: 2 });
  expect(await embedder.embed(['a', 'bb', 'ccc'])).toEqual([[1], [2], [3]]);
  const common = { url: '/v1/embeddings', authorization: `Bearer ${KEY}`, model: 'm' };
  expect(requests).toEqual([
    { ...common, input: ['a', 'bb'] },
    { ...common, input: ['ccc'] },
  ]);
});

test.each(['/', '/embeddings', '/embeddings/'])('takes a base URL that ends in %s, and no key', async (ending) => {
  await embeddings({ baseURL: baseURL + ending, model: 'm' }).embed(['a']);
  expect(requests).toEqual([{ url: '/v1/embeddings', model: 'm', input: ['a'] }]);
});

test.each([
  [200, '<html>', /no JSON object/],
  [200, { data: [{ embedding: [1] }] }, /1 vectors for 2 texts/],
  [200, { data: [{ embedding: [1] }, { embedding: [null] }] }, /numbers for text 1/],
  [200, { data: [0, 0].map((index) => ({ index, embedding: [1] })) }, /numbers for text 1/],
  [200, { data: [{ embedding: [1] }, { embedding: [1, 2] }] }, /differ in length/],
  [401, `bad key ${KEY.slice(0, 9)}…`, /401. Check apiKey/],
  [500, `saw ${KEY}`, /500. saw \[redacted\]/],
])('explains HTTP %d with %j, without the key', async (status, reply, expected) => {
  answer = () => [status, reply];
  const error = await embeddings({ baseURL, model: 'm', apiKey: KEY })
    .embed(['a', 'b'])
    .catch((thrown) => thrown);
  expect(error.message).toMatch(expected);
  expect(error.stack).not.toContain(KEY.slice(0, 9));
});

test('gives up on a silent server, or when the caller does', async () => {
  const caller = new AbortController();
  answer = () => caller.abort(new Error('stopped'));
  await expect(embeddings({ baseURL, model: 'm' }).embed(['a'], caller.signal)).rejects.toThrow(/^stopped$/);
  await expect(embeddings({ baseURL, model: 'm', timeout: 50 }).embed(['a'])).rejects.toThrow('no answer in 50 ms');
});

test('has no default host', () => {
  expect(() => embeddings({ model: 'm' })).toThrow('baseURL must be');
});
