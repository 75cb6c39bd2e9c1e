import { randomUUID } from 'node:crypto';
import { mkdir, open, readdir, readFile, rename, rm, rmdir, stat, unlink } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { BlobStore } from '../../temporal/blob-store';
import { makeDataFolder } from '../data-folder.js';
import { checkKey, isKey } from './keys.js';

// Lets the keys `a` and `a/b` both exist, as they can in S3.
const SUFFIX = '.blob';
const DRAFTS = '.drafts';
const DAY_MS = 86_400_000;

/**
 * Keeps blobs in a folder, which is made at the first `put`. Workers on several machines must share it. Each blob is
 * written whole or not at all, and synced to disk.
 */
export function folderStore(dir: string = '.perdure/blobs'): BlobStore {
  const root = resolve(dir);
  const drafts = join(root, DRAFTS);
  const fileOf = (key: string): string => join(root, checkKey(key) + SUFFIX);

  /** The folders between a file and the root, innermost first. */
  const foldersOf = (path: string): string[] =>
    dirname(path) === root ? [] : [dirname(path), ...foldersOf(dirname(path))];

  async function* walk(folder: string, prefix: string): ReturnType<BlobStore['list']> {
    for (const entry of (await readdir(join(root, folder), { withFileTypes: true }).catch(ifMissing)) ?? []) {
      const name = folder + entry.name;
      const key = name.slice(0, -SUFFIX.length);
      if (entry.isDirectory()) {
        if (name.startsWith(prefix) || prefix.startsWith(`${name}/`)) yield* walk(`${name}/`, prefix);
      } else if (name.endsWith(SUFFIX) && key.startsWith(prefix) && isKey(key)) {
        const found = await stat(join(root, name)).catch(ifMissing);
        if (found) yield { key, bytes: found.size, modified: found.mtime };
      }
    }
  }

  return {
    async put(key, data) {
      const file = fileOf(key);
      await makeDataFolder(root);
      await mkdir(drafts, { recursive: true });
      await clearAbandoned(drafts);
      const draft = join(drafts, `${Date.now()}-${randomUUID()}`);
      try {
        await writeDurably(draft, data);
        await moveInto(draft, file, 5);
      } finally {
        await rm(draft, { force: true });
      }
      // A new name is durable only once the folder that holds it is.
      for (const folder of [...foldersOf(file), root]) await syncFolder(folder).catch(ifMissing);
    },
    get: async (key) => readFile(fileOf(key)).catch(ifMissing),
    list: (prefix) => walk('', prefix),
    async delete(key) {
      const file = fileOf(key);
      await unlink(file).catch(ifMissing);
      // Fails, as it should, on a folder that still holds something.
      for (const folder of foldersOf(file)) await rmdir(folder).catch(() => {});
    },
  };
}

async function writeDurably(path: string, data: Uint8Array): Promise<void> {
  const file = await open(path, 'wx');
  try {
    await file.writeFile(data);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Tries again when a `delete` takes the empty folder away between the two steps. */
async function moveInto(draft: string, file: string, tries: number): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await rename(draft, file);
  } catch (error) {
    if (tries === 1 || (error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    await moveInto(draft, file, tries - 1);
  }
}

async function syncFolder(path: string): Promise<void> {
  // Windows cannot sync a folder.
  if (process.platform === 'win32') return;
  const folder = await open(path, 'r');
  await folder.sync().finally(() => folder.close());
}

/** A worker killed in mid-write leaves its draft behind. */
async function clearAbandoned(drafts: string): Promise<void> {
  for (const name of await readdir(drafts)) {
    if (Date.now() - Number.parseInt(name, 10) > DAY_MS) await rm(join(drafts, name), { force: true });
  }
}

function ifMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code === 'ENOENT') return undefined;
  throw error;
}
