import { createHash } from 'node:crypto';
import type { PayloadCodec } from '@temporalio/common';
import { KEY } from '../contracts/wire/names';
import type { BlobStore } from './blob-store';

const ID = /^[0-9a-f]{8}\/[0-9a-f]{24}\/[0-9a-f]{32}(-sealed)?$/;

const LENT = 'ffffffffff';

function hash(length: number, ...parts: (string | Uint8Array)[]): string {
  const digest = createHash('sha256');
  for (const part of parts) digest.update(part).update('\0');
  return digest.digest('hex').slice(0, length);
}

/** Where a namespace keeps its blobs, or one of its runs. Pruning finds a blob's owner by this. */
export function blobPrefix(namespace: string, run?: string): string {
  if (run === undefined) return `${hash(8, namespace)}/`;
  return `${hash(8, namespace)}/${run.startsWith(KEY.idPrefix) ? LENT + hash(14, run) : hash(24, run)}/`;
}

/** Whether a blob belongs to a shared key, which lends it to other runs. */
export const isLent = (id: string): boolean => id.startsWith(LENT, 9);

/**
 * The blobs of runs. A plain blob is the bytes themselves. One whose id ends in `-sealed` went through the payload
 * codec: it is the payload's metadata as one line of JSON, with values in base64, and then the payload's data.
 */
export class Blobs {
  constructor(
    private readonly store: BlobStore,
    private readonly namespace: string,
    private readonly codec: PayloadCodec | undefined,
    private readonly warn: (message: string, cause: unknown) => void = () => {},
  ) {}

  /** Equal bytes get equal ids within a run, so a retry stores nothing twice and a loop is still seen as one. */
  async put(run: string, data: Uint8Array): Promise<string> {
    const id = `${blobPrefix(this.namespace, run)}${hash(32, run, data)}${this.codec ? '-sealed' : ''}`;
    await this.store.put(id, this.codec ? await seal(this.codec, data) : data);
    return id;
  }

  async get(id: string): Promise<Uint8Array | undefined> {
    const stored = ID.test(id) ? await this.read(id) : undefined;
    if (!stored || !id.endsWith('-sealed')) return stored;
    if (!this.codec) throw new Error('This result is encrypted, and the worker has no keys.');
    return unseal(this.codec, stored);
  }

  /** Deletes the blobs that a run had at `until`, in epoch milliseconds. A later run may have the same id. */
  async erase(run: string, until: number): Promise<void> {
    for await (const { key, modified } of this.store.list(blobPrefix(this.namespace, run)))
      if (modified.getTime() <= until) await this.store.delete(key);
  }

  private async read(id: string): Promise<Uint8Array | undefined> {
    try {
      return await this.store.get(id);
    } catch (error) {
      this.warn('The blob store did not give a result', error);
      throw error;
    }
  }
}

export async function seal(codec: PayloadCodec, data: Uint8Array): Promise<Uint8Array> {
  const [payload] = await codec.encode([{ metadata: { encoding: Buffer.from('binary/plain') }, data }]);
  const metadata = Object.entries(payload?.metadata ?? {}).map(([name, value]) => [
    name,
    Buffer.from(value).toString('base64'),
  ]);
  return Buffer.concat([
    Buffer.from(`${JSON.stringify(Object.fromEntries(metadata))}\n`),
    payload?.data ?? new Uint8Array(),
  ]);
}

export async function unseal(codec: PayloadCodec, stored: Uint8Array): Promise<Uint8Array> {
  const end = stored.indexOf(0x0a);
  const header: Record<string, string> = JSON.parse(new TextDecoder().decode(stored.subarray(0, end)));
  const metadata = Object.fromEntries(
    Object.entries(header).map(([name, value]) => [name, Buffer.from(value, 'base64')]),
  );
  const [payload] = await codec.decode([{ metadata, data: stored.subarray(end + 1) }]);
  return payload?.data ?? new Uint8Array();
}
