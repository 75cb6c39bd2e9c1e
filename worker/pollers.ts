import { dirname, join } from 'node:path';
import { Worker as TemporalWorker, type WorkerOptions as TemporalWorkerOptions } from '@temporalio/worker';
import type { DeployedAgent } from '../agents/deployed-agent';
import { limitedTaskQueue } from '../contracts/names';

/** The workflow code, bundled when the package was built. */
export function workflowBundle(): { codePath: string } {
  return { codePath: join(dirname(require.resolve('perdure/package.json')), 'dist/workflow-bundle.js') };
}

/** One Temporal worker for the task queue, and one for each limited tool that is served from it. */
export async function createPollers(
  agents: Iterable<DeployedAgent>,
  options: TemporalWorkerOptions,
  tuning: Partial<TemporalWorkerOptions>,
): Promise<TemporalWorker[]> {
  const shared: TemporalWorkerOptions = {
    // At the default, a pause of a few seconds makes healthy activities miss their heartbeats.
    maxHeartbeatThrottleInterval: '500ms',
    // History repeats this six times a turn, and the default is 90 characters long. A release has one bundle.
    buildId: `perdure@${(require('perdure/package.json') as { version: string }).version}`,
    ...options,
  };
  const limited = new Map<string, TemporalWorkerOptions>();
  for (const { agent, tools } of agents)
    for (const { name, policy } of tools) {
      const taskQueue = limitedTaskQueue(options.taskQueue, agent.name, name);
      const servedHere = (policy.taskQueue ?? options.taskQueue) === options.taskQueue;
      if (!servedHere || !(policy.concurrency || policy.rateLimit) || limited.has(taskQueue)) continue;
      limited.set(taskQueue, {
        ...shared,
        interceptors: { activity: tuning.interceptors?.activity },
        taskQueue,
        maxConcurrentActivityTaskExecutions: policy.concurrency,
        maxTaskQueueActivitiesPerSecond: policy.rateLimit,
      });
    }
  const main: TemporalWorkerOptions = {
    ...shared,
    workflowBundle: workflowBundle(),
    // How long a run waits for the worker that had it before any other may take it.
    stickyQueueScheduleToStartTimeout: '2s',
    // Bounds memory. A run that is not cached is replayed when it next moves.
    maxCachedWorkflows: 200,
    // Model calls and most tools only wait.
    maxConcurrentActivityTaskExecutions: 500,
    ...tuning,
  };
  const workers: TemporalWorker[] = [];
  for (const each of [main, ...limited.values()]) workers.push(await TemporalWorker.create(each));
  return workers;
}
