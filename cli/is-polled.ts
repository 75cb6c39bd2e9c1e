import { hostname } from 'node:os';
import type { Client } from '../client';

const ACTIVITY_QUEUE = 2;

/**
 * Whether another process works on a task queue. Temporal remembers a dead worker for a minute.
 * The workers of a `local` server are on this machine, where the system knows better.
 */
export async function isPolled(client: Client, taskQueue: string, { local }: { local: boolean }): Promise<boolean> {
  const lately = await client.hasWorker(taskQueue);
  if (!lately || !local) return lately;
  const { workflowService, options } = client.temporal;
  const request = { namespace: options.namespace, taskQueue: { name: taskQueue }, taskQueueType: ACTIVITY_QUEUE };
  const { pollers } = await workflowService.describeTaskQueue(request);
  return pollers.some(({ identity }) => {
    const [, pid, host] = /^(\d+)@(.*)$/.exec(identity ?? '') ?? [];
    return host !== hostname() || (Number(pid) !== process.pid && isAlive(Number(pid)));
  });
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
