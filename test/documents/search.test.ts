import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { documentSearchTool } from '../../tools/builtin/documents/search-tool';
import { isToolError } from '../../tools/tool-error';
import { call, collection } from './support';

const docs = collection({ 'it.md': 'Ask IT for a laptop.', 'who.md': 'To be or not to be.' });
beforeAll(async () => {
  cpSync(join(__dirname, 'samples'), docs.folder, { recursive: true });
  await docs.update();
});

test('a question finds its passage, with its source and metadata', async () => {
  expect(await docs.search('  How does a bucket refill? ')).toEqual({
    results: [
      {
        id: 'api/rate-limits.md#2',
        content: expect.stringMatching(/^## Bursts\n\nA token bucket.*# not a heading/s),
        score: 1,
        source: 'api/rate-limits.md',
        metadata: { title: 'Rate limits', heading: 'Limits > Bursts', tags: ['api', 'http', 'quotas'] },
      },
    ],
    total_found: 1,
    query_used: 'How does a bucket refill?',
    latency_ms: expect.any(Number),
    mode: 'bm25',
  });
});

test('top_k cuts the results and not the count, and metadata can be left out', async () => {
  const found = await docs.search({
    query: 'token bucket refill burst card ticket',
    top_k: 2,
    include_metadata: false,
  });
  expect(found.total_found).toBe(3);
  expect(found.results.map(Object.keys)).toEqual(Array(2).fill(['id', 'content', 'score', 'source']));
  expect(found.results[0].id).toBe('api/rate-limits.md#2');
  expect(found.results[1].score).toBeLessThan(1);
});

test('tags filter before the cut, and any one of them is enough', async () => {
  const query = 'bucket refill refund ticket';
  expect(await docs.sources({ query, top_k: 1, filter_tags: ['Billing'] })).toEqual(['billing/refunds.html']);
  expect((await docs.search({ query, top_k: 1, filter_tags: ['billing', '#quotas'] })).total_found).toBe(2);
  expect((await docs.search({ query, filter_tags: [] })).total_found).toBe(3);
});

test('an unknown tag is answered with those in use', async () => {
  const found = await docs.search({ query: 'refund', filter_tags: ['biling'] });
  expect(found.results).toEqual([]);
  expect(found.note).toContain('nearest first: ["billing"');
});

test.each([
  ['cafe zurich', 'api/rate-limits.md'],
  ['請求書', 'languages.txt'],
  ['СЧЕТА', 'languages.txt'],
  ['to be', 'who.md'],
  ['who is IT for', 'it.md'],
  ['"refund* NOT (card) AND terms:^ NEAR(', 'billing/refunds.html'],
  ["refund'; DROP TABLE chunks; --\0", 'billing/refunds.html'],
])('%j finds %s', async (query, source) => {
  expect((await docs.sources(query))[0]).toBe(source);
});

test('no query or tag is syntax', async () => {
  const text = fc.oneof(fc.string({ minLength: 3 }), fc.string({ unit: 'binary', minLength: 3 }));
  await fc.assert(
    fc.asyncProperty(text, text, async (query, tag) => {
      fc.pre(Boolean(query.trim()));
      expect((await docs.search({ query, filter_tags: [`"${tag}`] })).results).toEqual([]);
    }),
    {
      seed: 1,
      numRuns: 60,
      examples: [
        ['???', '\0'],
        ['ab\ud800', '\ud800'],
      ],
    },
  );
});

test.each([
  [{ query: 'ab' }, 'query'],
  [{ query: ' \t\n ' }, 'query'],
  [{ query: 'a'.repeat(501) }, 'query'],
  [{ query: 'abc', top_k: 0 }, 'top_k'],
  [{ query: 'abc', top_k: 21 }, 'top_k'],
])('bad arguments are refused (%#)', async (args, field) => {
  expect(await docs.tool.parseInput(args)).toMatchObject({ ok: false, errors: [{ field }] });
});

test('a missing index is retried into the fallback, and is used once it is built', async () => {
  const later = collection({ 'a.md': 'walrus' });
  const error = await later.search('walrus').catch((thrown) => thrown);
  expect(error.message).toContain('perdure index');
  expect(isToolError(error)).toBe(false);
  expect(existsSync(later.index)).toBe(false);
  const empty = { results: [], total_found: 0, query_used: 'walrus', latency_ms: 0 };
  expect(await later.tool.parseOutput(await later.tool.fallback({ query: 'walrus' }))).toEqual({
    ok: true,
    value: empty,
  });

  await later.update();
  expect(await later.sources('walrus')).toEqual(['a.md']);
  rmSync(later.index);
  later.write({ 'a.md': 'narwhal' });
  await later.update();
  expect(await later.sources('narwhal')).toEqual(['a.md']);
});

test('the name and the policy can be changed', async () => {
  const tool = documentSearchTool({ index: docs.index, name: 'search_handbook', timeout: '5s' });
  expect(tool).toMatchObject({ name: 'search_handbook', policy: { effect: 'read', timeout: 5000 } });
  expect((await call(tool, 'refund')).total_found).toBe(1);
});
