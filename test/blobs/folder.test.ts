import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { folderStore } from '../../worker/blobs/folder-store.js';

const root = mkdtempSync(join(tmpdir(), 'perdure-blobs-'));
afterAll(() => rmSync(root, { recursive: true }));
const first = async (store, prefix) => (await store.list(prefix)[Symbol.asyncIterator]().next()).value;

test('nothing is made before the first put', async () => {
  const store = folderStore(join(root, 'unused/blobs'));
  await Promise.all([store.get('a'), store.delete('a/b'), first(store, '')]);
  expect(existsSync(join(root, 'unused'))).toBe(false);
});

test('a prefix cannot list what is outside', async () => {
  await folderStore(join(root, 'theirs')).put('a', Buffer.from('a'));
  const store = folderStore(join(root, 'ours'));
  await store.put('a', Buffer.from('a'));
  expect(await first(store, '../theirs/')).toBeUndefined();
});

test('deleting clears empty folders without failing a put beside it', async () => {
  const dir = join(root, 'pruned');
  const store = folderStore(dir);
  await Promise.all(
    ['a', 'b', 'c'].map(async (name) => {
      for (let round = 0; round < 20; round++) {
        await store.put(`run/turn/${name}`, Buffer.from(name));
        await store.delete(`run/turn/${name}`);
      }
    }),
  );
  expect(readdirSync(dir).sort()).toEqual(['.drafts', '.gitignore']);
});

test('a writer killed in mid-put leaves the blob whole, and old drafts are cleared', async () => {
  const dir = join(root, 'killed');
  const drafts = join(dir, '.drafts');
  const store = folderStore(dir);
  const size = 20_000_000;
  await store.put('big', Buffer.alloc(size));
  const abandoned = join(drafts, `${Date.now() - 2 * 86_400_000}-old`);
  writeFileSync(abandoned, '');

  const script = `const store = require(process.argv[1]).folderStore(process.argv[2]);
    (async () => { for (;;) await store.put('big', Buffer.alloc(${size}, 1)); })()`;
  const writer = spawn(
    process.execPath,
    ['-e', script, join(__dirname, '../../dist/worker/blobs/folder-store.js'), dir],
    { env: {} },
  );
  while (!readdirSync(drafts).some((name) => !name.endsWith('-old'))) await sleep(1);
  writer.kill('SIGKILL');
  await once(writer, 'exit');

  const data = Buffer.from(await store.get('big'));
  expect(data.equals(Buffer.alloc(size, data[0]))).toBe(true);
  expect(await first(store, '.')).toBeUndefined();
  expect(existsSync(abandoned)).toBe(false);
});
