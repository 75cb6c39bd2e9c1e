import type { Approval } from '../contracts/wire/run';
import type { Client } from './client';
import { hasCode } from './link';
import type { RunInfo } from './run-info';

/** The options of `client.approvals`. */
export interface ApprovalsOptions {
  /** Told of each waiting run that was left out because no worker answers for it. */
  onUnreachable?(run: RunInfo): void;
}

const QUERIES_AT_ONCE = 10;

/** The waiting calls of every run that a worker answers for, oldest first. */
export async function listApprovals(
  client: Pick<Client, 'list' | 'get' | 'hasWorker'>,
  { onUnreachable }: ApprovalsOptions,
): Promise<Approval[]> {
  const polled = new Map<string, Promise<boolean>>();
  async function read({ id, taskQueue }: RunInfo): Promise<Approval[] | undefined> {
    if (!polled.has(taskQueue)) polled.set(taskQueue, client.hasWorker(taskQueue));
    if (!(await polled.get(taskQueue))) return undefined;
    try {
      return await client.get(id).approvals();
    } catch (error) {
      if (hasCode(error, 'RUN_NOT_FOUND')) return [];
      if (!hasCode(error, 'NO_WORKER')) throw error;
      // Its worker may have just died. Asking again spares the queue's other runs the same wait.
      polled.delete(taskQueue);
      return undefined;
    }
  }

  const waiting = client.list({ status: 'waiting' });
  const approvals: Approval[] = [];
  async function drain(): Promise<void> {
    for await (const run of waiting) {
      const found = await read(run);
      if (found) approvals.push(...found);
      else onUnreachable?.(run);
    }
  }
  await Promise.all(Array.from({ length: QUERIES_AT_ONCE }, drain));
  return approvals.sort((a, b) => a.requestedAt.localeCompare(b.requestedAt));
}
