import { randomBytes, randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { folderStore } from '../../worker/blobs/folder-store.js';
import { s3Store } from '../../worker/blobs/s3-store.js';
import { describeWithS3, startSeaweedfs } from '../support/seaweedfs.js';

async function listed(store, prefix) {
  const entries = [];
  for await (const entry of store.list(prefix)) entries.push(entry);
  return entries;
}
const keys = async (store, prefix) => (await listed(store, prefix)).map(({ key }) => key).sort();
const read = async (store, key) => Buffer.from(await store.get(key));

function behavesAsBlobStore(open) {
  test.each([0, 1, 6_000_000])('gives back a blob of %i bytes, with its size and age', async (bytes) => {
    const store = open();
    const data = randomBytes(bytes + 2).subarray(1, -1);
    await store.put('run-1/A', data);
    expect((await read(store, 'run-1/A')).equals(data)).toBe(true);
    const [entry] = await listed(store, '');
    expect(entry).toMatchObject({ key: 'run-1/A', bytes });
    expect(Math.abs(entry.modified.getTime() - Date.now())).toBeLessThan(600_000);
  });

  test('a missing blob is undefined, and deleting it is no error', async () => {
    const store = open();
    expect(await store.get('a/b')).toBeUndefined();
    await store.put('a/b', Buffer.from('x'));
    expect(await store.get('a/b/c')).toBeUndefined();
    await store.delete('a/b');
    await store.delete('a/b');
    expect(await store.get('a/b')).toBeUndefined();
    expect(await keys(store, '')).toEqual([]);
  });

  test('lists by any start of a key', async () => {
    const store = open();
    for (const key of ['a/1', 'a/2/x', 'ab/1', 'b']) await store.put(key, Buffer.from(key));
    expect(await keys(store, '')).toEqual(['a/1', 'a/2/x', 'ab/1', 'b']);
    expect(await keys(store, 'a')).toEqual(['a/1', 'a/2/x', 'ab/1']);
    expect(await keys(store, 'a/')).toEqual(['a/1', 'a/2/x']);
    expect(await keys(store, 'a/2/x')).toEqual(['a/2/x']);
    expect(await keys(store, 'c')).toEqual([]);
  });

  test('rival writers never show a reader a mixture', async () => {
    const store = open();
    const versions = [1, 2, 3, 4].map((fill) => Buffer.alloc(1_500_000, fill));
    await store.put('k', versions[0]);
    const seen = await Promise.all(
      versions.flatMap((version) => [read(store, 'k'), store.put('k', version).then(() => read(store, 'k'))]),
    );
    expect(seen.filter((data) => !versions.some((version) => version.equals(data))).length).toBe(0);
  });

  test.each(['', '../x', '/x', 'a//b', 'a/', 'a\\b', 'a.b', 'a\n', 'x'.repeat(201)])(
    'refuses the key %j',
    async (key) => {
      const store = open();
      await expect(store.put(key, Buffer.from('x'))).rejects.toThrow('not a blob key');
      await expect(store.get(key)).rejects.toThrow('not a blob key');
      await expect(store.delete(key)).rejects.toThrow('not a blob key');
    },
  );
}

describe('folderStore', () => {
  const root = mkdtempSync(join(tmpdir(), 'perdure-blobs-'));
  afterAll(() => rmSync(root, { recursive: true }));
  behavesAsBlobStore(() => folderStore(join(root, randomUUID())));
});

describeWithS3('s3Store', () => {
  let s3: Awaited<ReturnType<typeof startSeaweedfs>>;
  beforeAll(async () => {
    s3 = await startSeaweedfs();
  });
  afterAll(() => s3?.stop());
  behavesAsBlobStore(() => s3Store({ ...s3.options, prefix: randomUUID() }));

  test('lists past the first page, through a client of your own', async () => {
    const client = {
      send: jest.fn((command) => s3.client.send(Object.assign(command, { input: { ...command.input, MaxKeys: 2 } }))),
    };
    const store = s3Store({ bucket: 'blobs', prefix: 'paged/', client });
    for (const key of 'abcde') await store.put(key, Buffer.from(key));
    client.send.mockClear();
    expect(await keys(store, '')).toEqual([...'abcde']);
    expect(client.send).toHaveBeenCalledTimes(3);
  });

  test('a prefix is a folder, so one that starts the same is apart', async () => {
    await s3Store({ ...s3.options, prefix: 'team-a' }).put('x', Buffer.from('x'));
    expect(await keys(s3Store({ ...s3.options, prefix: 'team' }), '')).toEqual([]);
  });

  test('a wrong bucket or secret is an error, never a missing blob', async () => {
    await expect(s3Store({ ...s3.options, bucket: 'absent' }).get('x')).rejects.toThrow(/bucket absent.*NoSuchBucket/);
    const credentials = { ...s3.options.credentials, secretAccessKey: 'wrong' };
    await expect(s3Store({ ...s3.options, credentials }).get('x')).rejects.toThrow('SignatureDoesNotMatch');
  });
});
