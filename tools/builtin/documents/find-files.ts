import type { Dirent } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { extname, join, sep } from 'node:path';
import { formatBytes } from '../../../contracts/rules/sizes';
import { clip, messageOf } from '../../../contracts/rules/text';
import { codeOf } from './index-file';
import { type FileFormat, FORMATS } from './readers/formats';

export interface SourceFile {
  /** Relative to the folder, with `/` on every system. */
  path: string;
  format: FileFormat;
}

export interface FolderListing {
  sources: SourceFile[];
  /** Left out by rule. */
  ignored: { path: string; reason: string }[];
  /** Left out by a fault. */
  unreadable: { path: string; error: unknown }[];
}

const UNKNOWN_TYPE = `Its type is not indexed. Save it as one of ${FORMATS.map(({ extensions }) => extensions[0]).join(', ')}.`;

/** Lists a folder, leaving out the index's own files. Both paths are real ones. */
export async function findFiles(folder: string, index: string): Promise<FolderListing> {
  const listing: FolderListing = { sources: [], ignored: [], unreadable: [] };
  const own = new Set([index, `${index}.lock`, `${index}-journal`, join(folder, '.perdure')]);

  async function visit(entry: Dirent, path: string): Promise<void> {
    const format = FORMATS.find(({ extensions }) => extensions.includes(extname(path).toLowerCase()));
    const reason = await reasonToIgnore(entry, join(folder, path), folder);
    if (reason) listing.ignored.push({ path, reason });
    else if (entry.isDirectory()) await walk(`${path}/`);
    else if (format) listing.sources.push({ path, format });
    else listing.ignored.push({ path, reason: UNKNOWN_TYPE });
  }

  async function walk(prefix: string): Promise<void> {
    const entries = await readdir(join(folder, prefix), { withFileTypes: true });
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = prefix + entry.name;
      if (own.has(join(folder, path))) continue;
      await visit(entry, path).catch((error: unknown) => listing.unreadable.push({ path, error }));
    }
  }

  await walk('');
  return listing;
}

async function reasonToIgnore(entry: Dirent, file: string, folder: string): Promise<string | undefined> {
  if (entry.name.startsWith('.')) return 'It is hidden. To index it, drop the dot from its name.';
  if (/^~\$.*\.(?:doc|xls|ppt)x$/i.test(entry.name))
    return 'It is the lock file of an open document, and goes when that is closed.';
  if (entry.name === 'node_modules') return 'It holds installed packages. Copy out the documents that you need.';
  if (!entry.isSymbolicLink()) return undefined;
  // A link in a cloned repository must not put this machine's files before a model.
  if (!join(await realpath(file), sep).startsWith(join(folder, sep)))
    return 'It is a link that leads out of the folder. Copy its target into the folder.';
  if ((await stat(file)).isDirectory())
    return 'It is a link to a folder, which could loop. That folder is indexed under its own name.';
  return undefined;
}

export async function readSource(folder: string, { path, format }: SourceFile): Promise<Buffer> {
  const file = join(folder, path);
  const stats = await stat(file);
  const limit = format.maxBytes;
  if (!stats.isFile()) throw new Error('It is a pipe, a socket or a device. Save its content as a file.');
  if (stats.size > limit)
    throw new Error(`It is ${formatBytes(stats.size)}, over the limit of ${formatBytes(limit)}. Split it.`);
  return readFile(file);
}

export function reasonFor(error: unknown): string {
  switch (codeOf(error)) {
    case 'EACCES':
    case 'EPERM':
      return 'Permission to read it was denied. Give this user read access.';
    case 'ELOOP':
      return 'It is a link in a loop of links. Remove it.';
    case 'ENOENT':
      return 'It is a broken link, was just removed, or has a name that is not UTF-8. Mend the link or rename it.';
    default:
      return clip(messageOf(error), 500);
  }
}
