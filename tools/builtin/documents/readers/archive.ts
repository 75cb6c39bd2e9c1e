import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import type { Entry, Options, ZipFile } from 'yauzl';
import { formatBytes } from '../../../../contracts/rules/sizes';
import { messageOf } from '../../../../contracts/rules/text';

/** The XML parts of the zip archive that an Office file is. */
export interface Archive {
  has(name: string): boolean;
  /** Nothing, if there is no such part. */
  read(name: string): Promise<Buffer | undefined>;
}

const MAX_UNPACKED_BYTES = 512 * 2 ** 20;
const MAX_PARTS = 50_000;
/** How the Office formats before 2007 begin, and files with a password too. */
const COMPOUND_FILE = 'd0cf11e0';

export const damaged = (cause: unknown): Error =>
  new Error(`It is damaged, or not what its extension says (${messageOf(cause)}). Open it and save it again.`);

const fail = (cause: unknown): never => {
  throw damaged(cause);
};

/** Judges an archive by the sizes that it states, before any is unpacked. No part is unpacked past its stated size. */
export async function openArchive(bytes: Buffer, maxXmlBytes: number): Promise<Archive> {
  const yauzl = require('yauzl') as typeof import('yauzl');
  if (bytes.toString('hex', 0, 4) === COMPOUND_FILE)
    throw new Error('It has a password, or is in an old Office format. Save a copy in the new one, with no password.');
  const zip = await promisify<Buffer, Options, ZipFile>(yauzl.fromBuffer)(bytes, {}).catch(fail);
  const entries = await new Promise<Entry[]>((resolve, reject) => {
    const found: Entry[] = [];
    if (zip.entryCount > MAX_PARTS) {
      reject(new Error(`It has over the limit of ${MAX_PARTS} parts. Split it.`));
      zip.close();
    }
    zip.on('entry', (entry: Entry) => found.push(entry));
    zip.on('error', (error) => reject(damaged(error))).on('end', () => resolve(found));
  });
  refuseOver(MAX_UNPACKED_BYTES, 'It', entries);
  const xml = entries.filter(({ fileName }) => /\.(?:xml|rels)$/i.test(fileName));
  refuseOver(maxXmlBytes, 'Its XML', xml);

  const byName = new Map(xml.map((entry) => [entry.fileName.toLowerCase(), entry]));
  const open = promisify((entry: Entry, done: Parameters<ZipFile['openReadStream']>[1]) =>
    zip.openReadStream(entry, done),
  );
  const entryOf = (name: string): Entry | undefined => byName.get(posix.join('/', name).slice(1).toLowerCase());
  return {
    has: (name) => !!entryOf(name),
    async read(name) {
      const entry = entryOf(name);
      return entry && open(entry).then(buffer).catch(fail);
    },
  };
}

function refuseOver(limit: number, what: string, entries: Entry[]): void {
  const size = entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0);
  if (size > limit)
    throw new Error(`${what} unpacks to ${formatBytes(size)}, over the limit of ${formatBytes(limit)}. Split it.`);
}
