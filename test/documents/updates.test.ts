import { mkdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { collection } from './support';

test('an update adds, changes, renames and removes, and leaves the rest alone', async () => {
  const docs = collection({ 'a.md': 'otter', 'b.md': 'badger', 'old/c.md': 'heron', 'd.md': 'stoat' });
  expect(await docs.update()).toMatchObject({ added: 4, chunks: 4, mode: 'bm25' });
  const { atime, mtime } = statSync(docs.at('a.md'));
  docs.write({ 'a.md': 'raven' });
  utimesSync(docs.at('a.md'), atime, mtime);
  rmSync(docs.at('b.md'));
  renameSync(docs.at('old'), docs.at('new'));

  const progress = [];
  const report = await docs.update({ onProgress: (step) => progress.push(step) });
  expect(report).toEqual({ added: 1, updated: 1, removed: 2, unchanged: 1, chunks: 3, skipped: [], mode: 'bm25' });
  expect(progress).toEqual([0, 1, 2, 3].map((done) => ({ phase: 'reading', done, total: 3 })));
  expect(await docs.sources('otter badger')).toEqual([]);
  expect((await docs.sources('raven heron stoat')).sort()).toEqual(['a.md', 'd.md', 'new/c.md']);
  expect((await docs.search({ query: 'heron', filter_tags: ['old'] })).note).toContain('["new"]');

  const before = readFileSync(docs.index);
  expect(await docs.update()).toMatchObject({ added: 0, updated: 0, removed: 0, unchanged: 3 });
  expect(readFileSync(docs.index).equals(before)).toBe(true);
});

test('what became unreadable stays searchable and is reported each time, and what was emptied leaves', async () => {
  const docs = collection({ 'a.md': 'otter', 'mount/b.md': 'badger', 'c.md': 'heron' });
  await docs.update();
  docs.write({ 'a.md': Buffer.alloc(100), 'c.md': '\n' });
  rmSync(docs.at('mount'), { recursive: true });
  symlinkSync('nowhere', docs.at('mount'));
  for (const removed of [1, 0]) {
    expect(await docs.update()).toMatchObject({ removed, chunks: 2 });
    const kept = (await docs.update()).skipped.filter(({ kept }) => kept);
    expect(kept.map(({ path }) => path)).toEqual(['a.md', 'mount']);
  }
  expect((await docs.sources('otter badger heron')).sort()).toEqual(['a.md', 'mount/b.md']);
});

test('another folder, a missing one or a file is refused, and the index is kept', async () => {
  const docs = collection({ 'a.md': 'otter' });
  await docs.update();
  await expect(docs.update({ folder: collection().folder })).rejects.toThrow(/holds the folder .*docs, not /);
  await expect(docs.update({ folder: docs.at('typo') })).rejects.toThrow(/Cannot index .*typo/);
  await expect(docs.update({ folder: docs.at('a.md') })).rejects.toThrow('it is a file');
  expect(await docs.sources('otter')).toEqual(['a.md']);
});

test('a folder is the same one through a link, and after the project has moved', async () => {
  const docs = collection({ 'a.md': 'otter' });
  await docs.update();
  symlinkSync(docs.folder, join(docs.root, 'alias'));
  expect(await docs.update({ folder: join(docs.root, 'alias/') })).toMatchObject({ unchanged: 1 });
  const moved = join(docs.root, 'moved');
  mkdirSync(moved);
  for (const name of ['docs', 'index.db']) renameSync(join(docs.root, name), join(moved, name));
  const report = await docs.update({ folder: join(moved, 'docs'), index: join(moved, 'index.db') });
  expect(report).toMatchObject({ unchanged: 1 });
});

test.each(['index.db', '.perdure/documents.db'])('an index at %s inside its folder is not listed', async (path) => {
  const docs = collection({ 'a.md': 'otter' });
  expect(await docs.update({ index: docs.at(path) })).toMatchObject({ added: 1, skipped: [] });
});
