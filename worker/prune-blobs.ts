import type { BlobStore } from '../activities/blob-store';
import { blobPrefix } from '../activities/blobs';
import { type Duration, toMs } from '../contracts/duration';

/** The part of a Perdure client that pruning needs. */
export interface RunLister {
  list(options: { since: Date }): AsyncIterable<{ id: string; forkOf?: string[] }>;
  temporal: { options: { namespace: string } };
}

export interface PruneOptions {
  client: RunLister;
  blobs: BlobStore;
  /** Spares the runs that ended within this time, which may yet get a follow-up. */
  olderThan: Duration;
  /** Only counts. */
  dryRun?: boolean;
}

/** Deletes the namespace's blobs that no open or recently ended run can read. */
export async function pruneBlobs({
  client,
  blobs,
  olderThan,
  dryRun,
}: PruneOptions): Promise<{ deleted: number; bytes: number; kept: number }> {
  const since = new Date(Date.now() - toMs(olderThan, 'olderThan'));
  const { namespace } = client.temporal.options;
  const spared = new Set<string>();
  // Twice, since a run that rolls over during one listing can slip between its pages.
  for (let pass = 0; pass < 2; pass++)
    for await (const { id, forkOf = [] } of client.list({ since }))
      for (const owner of [id, ...forkOf]) spared.add(blobPrefix(namespace, owner));

  const counts = { deleted: 0, bytes: 0, kept: 0 };
  for await (const { key, bytes, modified } of blobs.list(blobPrefix(namespace))) {
    if (modified > since || spared.has(key.slice(0, key.lastIndexOf('/') + 1))) {
      counts.kept++;
      continue;
    }
    if (!dryRun) await blobs.delete(key);
    counts.deleted++;
    counts.bytes += bytes;
  }
  return counts;
}
