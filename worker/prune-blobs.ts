import { z } from 'zod';
import type { Duration } from '../contracts/rules/duration';
import { KEY } from '../contracts/wire/names';
import type { BlobStore } from '../temporal/blob-store';
import { blobPrefix } from '../temporal/blobs';
import { duration, type Fields, having, settings } from '../util/option-schemas';
import { parseOptions } from '../util/options';

/** The part of a Perdure client that pruning needs. */
export interface RunLister {
  list(options: { since: Date }): AsyncIterable<{ id: string; forkOf?: string[] }>;
  temporal: {
    options: { namespace: string };
    workflow?: { list(options: { query: string }): AsyncIterable<{ workflowId: string }> };
  };
}

/** The options of `pruneBlobs`. */
export interface PruneOptions {
  client: RunLister;
  blobs: BlobStore;
  /** Spares the runs that ended within this time, which may yet get a follow-up. */
  olderThan: Duration;
  /** Only counts. */
  dryRun?: boolean;
}

const OPTIONS = settings({
  client: having<RunLister>('list', 'a client made by createClient()'),
  blobs: having<BlobStore>('list', "the workers' blob store, such as folderStore()"),
  olderThan: duration(),
  dryRun: z.boolean().optional(),
} satisfies Fields<PruneOptions>);

/**
 * Deletes the namespace's blobs that no open or recently ended run can read. It spares the runs that those were forked
 * from, and the results of shared keys until `olderThan` after they expire. It judges by one server, so give each
 * server its own folder or prefix.
 */
export async function pruneBlobs(options: PruneOptions): Promise<{ deleted: number; bytes: number; kept: number }> {
  const { client, blobs, olderThan, dryRun } = parseOptions(OPTIONS, options, 'pruneBlobs');
  const since = new Date(Date.now() - olderThan);
  const { namespace } = client.temporal.options;
  const spared = new Set<string>();
  // Twice, since a run that rolls over during one listing can slip between its pages.
  for (let pass = 0; pass < 2; pass++)
    for await (const { id, forkOf = [] } of client.list({ since }))
      for (const owner of [id, ...forkOf]) spared.add(blobPrefix(namespace, owner));
  // A result that a shared key can lend belongs to that key.
  const keys = `WorkflowType = '${KEY.workflow}' AND (ExecutionStatus = 'Running' OR CloseTime > '${since.toISOString()}')`;
  for await (const { workflowId } of client.temporal.workflow?.list({ query: keys }) ?? [])
    spared.add(blobPrefix(namespace, workflowId));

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
