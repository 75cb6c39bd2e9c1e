import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../contracts/rules/text';
import { isOwnQueue, ownQueue, quoted, runsQuery } from '../../contracts/wire/names';
import type { RunMemo } from '../../contracts/wire/state';
import type { Worker } from '../../worker';
import { note, warn } from '../output';
import { ifNotFound } from '../own-worker';
import type { Session } from '../session';

const LOOK_MS = 1000;
/** Each takes a worker's memory. Runs that can move go before those that wait. */
const MOST_RUNS = 20;

/** Works on the open runs that `perdure run` and `perdure chat` have left on queues of their own, until `stop`. */
export async function takeOverRuns(
  session: Session,
  workerOn: (taskQueue: string) => Promise<Worker>,
  stop: AbortSignal,
): Promise<void> {
  const workers = new Map<string, Worker>();
  const leaving: Promise<void>[] = [];
  let lastFault = '';
  const complain = (error: unknown): void => {
    if (messageOf(error) !== lastFault) warn(`Runs of "perdure run" cannot be taken over: ${messageOf(error)}`);
    lastFault = messageOf(error);
  };
  async function look(): Promise<void> {
    const wanted = await wantedQueues(session);
    for (const [taskQueue, worker] of workers)
      if (!wanted.has(taskQueue) && workers.delete(taskQueue)) leaving.push(worker.shutdown().catch(complain));
    for (const [taskQueue, id] of wanted) {
      if (stop.aborted || workers.has(taskQueue) || (await session.hasWorker(taskQueue))) continue;
      const worker = await workerOn(taskQueue);
      workers.set(taskQueue, worker);
      worker.run().catch(complain);
      if (!session.flags.json) note(`Working on run ${id}, which had no worker.`, 'dim');
    }
  }
  while (!stop.aborted) {
    await look().catch(complain);
    await sleep(LOOK_MS, undefined, { signal: stop }).catch(() => {});
  }
  await Promise.allSettled([...leaving, ...[...workers.values()].map((worker) => worker.shutdown())]);
}

/** By task queue: the run that needs it. This reads the listing alone, since it is asked so often. */
async function wantedQueues({ client, config }: Session): Promise<Map<string, string>> {
  const query = `${runsQuery()} AND ExecutionStatus = 'Running' AND TaskQueue STARTS_WITH ${quoted(ownQueue(''))}`;
  const runs: (Partial<RunMemo> & { id: string; taskQueue: string })[] = [];
  for await (const { workflowId: id, taskQueue, memo } of client.temporal.workflow.list({ query }))
    runs.push({ ...memo, id, taskQueue });
  const ours = runs
    .filter(({ agent, root }) => !root && config?.agents.some(({ name }) => name === agent))
    .sort((a, b) => Number(a.status === 'waiting') - Number(b.status === 'waiting'));
  const queues = new Map<string, string>();
  for (const { id, taskQueue, forkOf } of ours.slice(0, MOST_RUNS)) {
    queues.set(taskQueue, id);
    // A fork loads by querying its source.
    const sourceId = forkOf?.at(-1);
    const source = sourceId && (await client.get(sourceId).describe().catch(ifNotFound));
    if (source && isOwnQueue(source.taskQueue)) queues.set(source.taskQueue, source.id);
  }
  return queues;
}
