import { activityInfo, getClient } from '@temporalio/activity';
import type { RunMemo } from '../../contracts/wire/state';
import { type Blobs, blobPrefix, isLent } from '../../temporal/blobs';
import { currentRun } from '../runtime/deployment';
import { currentWork } from '../runtime/supervise';

/**
 * A stored result, for `read_result`. A run with a context may be one customer's, so it reads only the results of its
 * own tree, of the runs that it was forked from, and those that a shared key lends.
 */
export async function readOwnBlob(blobs: Blobs, id: string): Promise<Uint8Array | undefined> {
  const { root = currentRun().id, context } = currentWork().scope;
  const belongsTo = (run: string): boolean => id.startsWith(blobPrefix(activityInfo().namespace, run));
  if (!context || belongsTo(root) || isLent(id)) return blobs.get(id);
  const { memo } = await getClient().workflow.getHandle(root).describe();
  return (memo as Partial<RunMemo> | undefined)?.forkOf?.some(belongsTo) ? blobs.get(id) : undefined;
}
