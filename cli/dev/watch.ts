// Finds the files that a config is made of, and notices when they change. It polls, which works on every kind of disk.
import { readdirSync, statSync } from 'node:fs';
import { Session } from 'node:inspector';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { isOwnCode } from '../import-config';

/** By path: a text that changes whenever the file does. */
export type Stamps = Record<string, string>;

const POLL_MS = 250;

export function stamp(files: string[]): Stamps {
  return Object.fromEntries(
    files.map((file) => {
      const stats = statSync(file, { throwIfNoEntry: false });
      return [resolve(file), stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}` : 'missing'];
    }),
  );
}

/** The user's files that this process has imported. Only the inspector can list native ES modules. */
export function importedFiles(): string[] {
  const files = Object.keys(require.cache);
  const inspector = new Session();
  inspector.connect();
  inspector.on('Debugger.scriptParsed', ({ params: { url } }) => {
    if (url.startsWith('file:')) files.push(fileURLToPath(url));
  });
  inspector.post('Debugger.enable');
  inspector.disconnect();
  return [...new Set(files)].filter((file) => isAbsolute(file) && isOwnCode(file));
}

/** The code in the folders of some files, and in the folders directly below. A broken import may be mended in any of it. */
export function neighbours(files: string[]): string[] {
  const within = (folder: string, depth: number): string[] =>
    statSync(folder, { throwIfNoEntry: false })?.isDirectory()
      ? readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
          const path = join(folder, entry.name);
          if (!entry.isDirectory()) return /\.[cm]?[jt]sx?$|^package(-lock)?\.json$/.test(entry.name) ? [path] : [];
          return depth && !/^\.|^node_modules$/.test(entry.name) ? within(path, depth - 1) : [];
        })
      : [];
  return [...new Set(files.map(dirname))].flatMap((folder) => within(folder, 1));
}

/** Resolves to the first of `files()` that differs from its stamp, once the editor has finished saving. */
export async function nextChange(stamps: Stamps, files: () => string[]): Promise<string> {
  for (;;) {
    await sleep(POLL_MS);
    const [changed] = Object.entries(stamp(files())).find(([file, now]) => now !== stamps[file]) ?? [];
    if (changed) return sleep(POLL_MS, changed);
  }
}
