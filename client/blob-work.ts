// The client's way to the blob store: its own, if it was given one, or else through a worker.

import { randomUUID } from 'node:crypto';
import { fingerprint, messageOf } from '../contracts/rules/text';
import type { BlobWork } from '../contracts/wire/activities';
import { BLOBS } from '../contracts/wire/names';
import { deleteExecution } from './delete-execution';
import { ClientError, type Link } from './link';

const PUT_MS = 30_000;

/** The start of the ids of the workflows that stored a run's attachments. */
export const uploadsOf = (run: string): string => `${BLOBS.idPrefix}${fingerprint(run)}/`;

export async function putBlob(link: Link, run: string, taskQueue: string, data: Buffer): Promise<string> {
  if (link.blobs) return link.blobs.put(run, data);
  const handle = await link.temporal.workflow.start(BLOBS.workflow, {
    workflowId: uploadsOf(run) + randomUUID(),
    taskQueue,
    args: [{ run, put: data.toString('base64') } satisfies BlobWork],
    workflowExecutionTimeout: PUT_MS,
  });
  try {
    return await handle.result();
  } catch (error) {
    throw new ClientError(
      'NO_WORKER',
      `No worker on the task queue ${taskQueue} stored the attachment, so nothing was sent. Start one, or give createClient the workers' store as blobs. ${messageOf(error)}`,
    );
  } finally {
    // Its history holds a copy.
    await deleteExecution(link, handle.workflowId, handle.firstExecutionRunId).catch(() => undefined);
  }
}

/** Resolves to false when no worker is there. The first one that polls then erases them. */
export async function eraseBlobs(link: Link, run: string, taskQueue: string): Promise<boolean> {
  // The store's clock may be ahead.
  const eraseUntil = Date.now() + 60_000;
  if (link.blobs) return link.blobs.erase(run, eraseUntil).then(() => true);
  const handle = await link.temporal.workflow.start(BLOBS.workflow, {
    workflowId: `${BLOBS.idPrefix}erase/${randomUUID()}`,
    taskQueue,
    args: [{ run, eraseUntil } satisfies BlobWork],
  });
  const isErased = await whileWorkerPolls(link, taskQueue, (signal) =>
    link.temporal.withAbortSignal(signal, () => handle.result()),
  );
  if (isErased) await deleteExecution(link, handle.workflowId, handle.firstExecutionRunId);
  return isErased;
}

/** Waits for work that only a worker can finish. Resolves to false once there is none. */
export async function whileWorkerPolls(
  link: Link,
  taskQueue: string,
  wait: (signal: AbortSignal) => Promise<unknown>,
): Promise<boolean> {
  do {
    const signal = AbortSignal.timeout(3000);
    try {
      await wait(signal);
      return true;
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  } while (await link.hasWorker(taskQueue));
  return false;
}
