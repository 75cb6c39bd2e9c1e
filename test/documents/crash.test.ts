import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { collection, indexer, PRINT_REPORT } from './support';

const sections = (word, count) => `## Part\n\n${word}\n\n`.repeat(count);
const edition = (word) =>
  Object.fromEntries(Array.from({ length: 12 }, (_, i) => [`${String(i).padStart(2, '0')}.md`, sections(word, 100)]));
const count = async (docs, word) => (await docs.search(word)).total_found;

/** Has the indexer die by SIGKILL at its `nth` insert, with the cache so small that the file is half written. */
const killedAt = (nth) => `
  const Database = require(require.resolve('libsql/promise', { paths: [built] }));
  const { prepare } = Database.prototype;
  let inserts = 0;
  Database.prototype.prepare = async function (sql) {
    const statement = await prepare.call(this, sql);
    if (!sql.startsWith('INSERT INTO chunks')) return statement;
    await this.exec('PRAGMA cache_size = 1');
    return { run: (values) => (++inserts === ${nth} ? process.kill(process.pid, 'SIGKILL') : statement.run(values)) };
  };
  ${PRINT_REPORT}`;

test('kill -9 inside a transaction leaves each document whole, and the next update does only the rest', async () => {
  const docs = collection(edition('otter'));
  await docs.update();
  docs.write(edition('raven'));
  expect(await indexer(docs, killedAt(850)).ended).toMatchObject({ signal: 'SIGKILL' });
  expect(existsSync(`${docs.index}-journal`)).toBe(true);
  const torn = readFileSync(docs.index);

  expect([await count(docs, 'raven'), await count(docs, 'otter')]).toEqual([500, 700]);
  expect(readFileSync(docs.index).equals(torn)).toBe(false);
  expect((await docs.search('raven')).note).toContain('interrupted');
  expect(await docs.update()).toMatchObject({ unchanged: 5, updated: 7, chunks: 1200 });
  expect(await count(docs, 'otter')).toBe(0);
  expect((await docs.search('raven')).note).toBeUndefined();
});

test('a second indexer is refused while the first lives, and not after it is killed', async () => {
  const docs = collection({ 'a.md': 'otter' });
  const stall = "() => { console.log('started'); require('fs').readSync(0, Buffer.alloc(1)); }";
  const { child, ended } = indexer(docs, `indexDocuments({ folder, index, onProgress: ${stall} })`);
  try {
    await once(child.stdout, 'data');
    await expect(docs.update()).rejects.toThrow('Another indexer is updating');
  } finally {
    child.kill('SIGKILL');
  }
  await ended;
  expect(await docs.update()).toMatchObject({ added: 1 });
});

test('of two indexers in one process, one runs', async () => {
  const docs = collection(edition('otter'));
  const outcomes = await Promise.all([1, 2].map(() => docs.update().then(({ added }) => added, String)));
  expect(outcomes).toEqual(expect.arrayContaining([12, expect.stringContaining('Another indexer')]));
});

test.each([
  ['another process', (docs) => indexer(docs, PRINT_REPORT).ended],
  ['this process', (docs) => docs.update()],
])('searches see whole documents during an update by %s', async (_, update) => {
  const docs = collection(edition('otter'));
  await docs.update();
  docs.write(edition('raven'));
  let running = true;
  const updated = update(docs).finally(() => {
    running = false;
  });
  const totals = new Set();
  async function keepSearching() {
    // On a busy machine a search can lose to the writer for too long. A run would retry it.
    const ifLocked = ({ message }) => expect(message).toContain('is locked');
    while (running) await count(docs, 'otter raven').then((total) => totals.add(total), ifLocked);
  }
  await Promise.all([updated, keepSearching(), keepSearching()]);
  expect([...totals]).toEqual([1200]);
  expect(await count(docs, 'raven')).toBe(1200);
});
