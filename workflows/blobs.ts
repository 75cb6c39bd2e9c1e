import type { BlobWork } from '../contracts/wire/activities';
import { performOnSomeWorker } from './temporal/activity';

/** Has a worker act on the blob store, for a client that cannot reach it. */
export function perdureBlobs(work: BlobWork): Promise<string | null> {
  const options = {
    startToCloseTimeout: 3_600_000,
    retry: { maximumInterval: 30_000, maximumAttempts: 'put' in work ? 5 : 100 },
  };
  return performOnSomeWorker('agent:blobs', work, options, 30_000);
}
