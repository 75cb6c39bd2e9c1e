import { once } from 'node:events';
import { renameSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { documentSearchTool } from '../../tools/builtin/documents/search-tool';
import { embeddings } from '../../tools/search/embeddings';
import { call, collection } from './support';

// Each dimension is a topic, so that synonyms lie together.
const TOPICS = [/car|automobile/, /dog|puppy/, /soup/];
const FILES = {
  'auto/a.md': 'The automobile needs oil.',
  'b.md': 'The puppy needs a walk.',
  'c.md': 'Oil the soup with oil.',
};
let sent: string[];
let requestsLeft: number;
let padding: number[];
const server = createServer(async (request, response) => {
  const { input } = await json(request);
  if (requestsLeft-- <= 0) return response.writeHead(503).end('overloaded');
  sent.push(...input);
  const data = input.map((text) => ({ embedding: [...TOPICS.map((topic) => Number(topic.test(text))), ...padding] }));
  response.end(JSON.stringify({ data }));
});
const model = (name = 'topics') =>
  embeddings({ baseURL: `http://127.0.0.1:${server.address().port}/v1`, model: name, apiKey: 'dummy' });
const hybrid = (docs, args, name?) => call(documentSearchTool({ index: docs.index, embeddings: model(name) }), args);
const sources = ({ results }) => results.map(({ source }) => source);

beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close());
beforeEach(() => {
  [sent, requestsLeft, padding] = [[], Number.POSITIVE_INFINITY, []];
});

async function indexed() {
  const docs = collection(FILES);
  expect(await docs.update({ embeddings: model() })).toMatchObject({ added: 3, mode: 'hybrid' });
  sent = [];
  return docs;
}

test('meaning and words both find passages, and one that both find leads', async () => {
  const docs = await indexed();
  expect(await docs.search('car')).toMatchObject({ results: [], mode: 'bm25' });
  expect(await hybrid(docs, 'car')).toMatchObject({ results: [{ source: 'auto/a.md' }], mode: 'hybrid' });
  expect(await docs.sources('car oil')).toEqual(['c.md', 'auto/a.md']);
  expect(sources(await hybrid(docs, 'car oil'))).toEqual(['auto/a.md', 'c.md']);
  expect(sources(await hybrid(docs, { query: 'car dog', filter_tags: ['auto'] }))).toEqual(['auto/a.md']);
});

test('only new passages are embedded', async () => {
  const docs = await indexed();
  renameSync(docs.at('b.md'), docs.at('pets.md'));
  docs.write({ 'c.md': `${FILES['c.md']}\n\n# Salt\n\nA pinch.` });
  await docs.update({ embeddings: model() });
  expect(sent).toEqual([expect.stringContaining('A pinch.')]);
  expect(sources(await hybrid(docs, 'dog'))).toEqual(['pets.md']);
});

test('an index refuses another model, and the same name with other dimensions', async () => {
  const docs = await indexed();
  docs.write({ 'd.md': 'A car.' });
  await expect(docs.update({ embeddings: model('other') })).rejects.toThrow(/"topics".*"other"/);
  await expect(docs.update()).rejects.toThrow(/"topics".*none/);
  await expect(hybrid(docs, 'car', 'other')).rejects.toMatchObject({
    message: expect.stringMatching(/"topics".*"other"/),
    retryable: false,
  });
  expect(sent).toEqual([]);
  padding = [1];
  await expect(hybrid(docs, 'car')).rejects.toThrow(/3 dimensions.*4 dimensions/);
  await expect(docs.update({ embeddings: model() })).rejects.toThrow(/3 dimensions.*4 dimensions/);
});

test('a search that cannot use meaning says so and uses words', async () => {
  const plain = collection(FILES);
  await plain.update();
  expect(await hybrid(plain, 'walk')).toMatchObject({
    total_found: 1,
    mode: 'bm25',
    note: expect.stringContaining('built without'),
  });
  const docs = await indexed();
  requestsLeft = 0;
  expect(await hybrid(docs, 'walk')).toMatchObject({
    total_found: 1,
    mode: 'bm25',
    note: expect.stringContaining('503'),
  });
});

test('when the endpoint fails, the text is searchable and the next update embeds only the rest', async () => {
  const docs = collection({ 'a.md': Array.from({ length: 100 }, (_, i) => `# Dog ${i}\n\nA puppy.`).join('\n\n') });
  requestsLeft = 0;
  await expect(docs.update({ embeddings: model('mistyped') })).rejects.toThrow('503');
  requestsLeft = 1;
  await expect(docs.update({ embeddings: model() })).rejects.toThrow('503');
  expect((await docs.search('puppy')).total_found).toBe(100);
  requestsLeft = 1;
  const progress = [];
  await docs.update({ embeddings: model(), onProgress: (step) => progress.push(step) });
  expect(sent).toHaveLength(100);
  expect(progress.at(-1)).toEqual({ phase: 'embedding', done: 36, total: 36 });
});
