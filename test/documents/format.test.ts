import { copyFileSync, cpSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { documentSearchTool } from '../../tools/builtin/documents/search-tool';
import { terms } from '../../tools/search/terms';
import { call, collection } from './support';

// format-1.db indexes samples/ as the folder `docs` beside it, with this embedder. Never rebuild it: add the next one.
const embeddings = {
  model: 'fixture',
  embed: async (texts) => texts.map((text) => (/refund|money/.test(text) ? [1, 0] : [0, 1])),
};

function released() {
  const docs = collection();
  cpSync(join(__dirname, 'samples'), docs.folder, { recursive: true });
  copyFileSync(join(__dirname, 'format-1.db'), docs.index);
  return docs;
}

function execute(path, sql) {
  const db = new Database(path);
  db.exec(sql);
  db.close();
}

test('an index of format 1 is searched and updated', async () => {
  const docs = released();
  expect(await docs.sources({ query: 'refilling buckets', filter_tags: ['quotas'] })).toEqual(['api/rate-limits.md']);
  const { results } = await call(documentSearchTool({ index: docs.index, embeddings }), 'money back');
  expect(results.map(({ source }) => source)).toEqual(['billing/refunds.html']);
  docs.write({ 'new.md': 'otter' });
  expect(await docs.update({ embeddings })).toMatchObject({ added: 1, removed: 0 });
  expect(await docs.sources('otter')).toEqual(['new.md']);
});

test('an update reads again the files whose reader has changed, once', async () => {
  const docs = released();
  expect(await docs.update({ embeddings })).toMatchObject({ updated: 2, unchanged: 2, chunks: 5 });
  expect(await docs.update({ embeddings })).toMatchObject({ updated: 0, unchanged: 4 });
});

test("today's terms are those that format 1 stored", () => {
  const rows = new Database(released().index)
    .prepare('SELECT content, terms FROM chunks JOIN chunk_terms ON chunk_terms.rowid = id')
    .all();
  expect(rows).toHaveLength(5);
  for (const row of rows) expect(row.terms).toContain(terms(row.content).join(' '));
});

test.each([
  ['a newer format', (path) => execute(path, 'PRAGMA user_version = 2'), /format 2.*Upgrade Perdure/],
  ["another program's database", (path) => execute(path, 'PRAGMA application_id = 0'), /not a document index/],
  ['a text file', (path) => writeFileSync(path, 'My notes.\n'.repeat(99)), /not a document index/],
  ['a truncated index', (path) => truncateSync(path, 9000), /damaged.*perdure index/],
])('%s is refused and left as it is', async (_, spoil, message) => {
  const docs = released();
  spoil(docs.index);
  const before = readFileSync(docs.index);
  await expect(docs.search('refund')).rejects.toThrow(message);
  await expect(docs.update({ embeddings })).rejects.toThrow(message);
  expect(readFileSync(docs.index).equals(before)).toBe(true);
});

test('a folder given as the index is named', async () => {
  const docs = collection();
  await expect(docs.update({ index: docs.folder })).rejects.toThrow('Check that it is a file');
  await expect(call(documentSearchTool({ index: docs.folder }), 'otter')).rejects.toThrow('Check that it is a file');
});
