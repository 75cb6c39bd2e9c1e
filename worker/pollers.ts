import { dirname, join } from 'node:path';
import { Worker as TemporalWorker, type WorkerOptions as TemporalWorkerOptions } from '@temporalio/worker';
import type { DeployedAgent } from '../agents/deployed-agent';
import { KEY, limitedTaskQueue } from '../contracts/wire/names';

/** The workflow code, bundled when the package was built. */
export function workflowBundle(): { codePath: string } {
  return { codePath: join(dirname(require.resolve('perdure/package.json')), 'dist/workflow-bundle.js') };
}

/**
 * Sets no time limit on workflow code, which has no user code that could loop. To keep one, Node starts a thread each
 * time that it enters a workflow, and it can abort when a worker that was paused in mid-task passes the limit.
 */
class UnwatchedWorker extends TemporalWorker {
  protected static override createWorkflowCreator: (typeof TemporalWorker)['createWorkflowCreator'] = (
    bundle,
    options,
    logger,
  ) => super.createWorkflowCreator(bundle, { ...options, isolateExecutionTimeoutMs: undefined as never }, logger);
}

/** One Temporal worker for each task queue that a process serves. They run and stop together. */
export class Pollers {
  private readonly shared: TemporalWorkerOptions;
  private readonly queues = new Set<string>();
  private readonly workers: TemporalWorker[] = [];
  private readonly runs: Promise<unknown>[] = [];
  private readonly failures: unknown[] = [];
  private phase: 'new' | 'running' | 'stopping' = 'new';

  constructor(
    options: TemporalWorkerOptions,
    private readonly tuning: Partial<TemporalWorkerOptions>,
  ) {
    this.shared = {
      // `supervise` sets the pace. Holding a beat back would shorten the pause that a healthy worker survives.
      maxHeartbeatThrottleInterval: '100ms',
      // History repeats this six times a turn, and the default is 90 characters long. A release has one bundle.
      buildId: `perdure@${(require('perdure/package.json') as { version: string }).version}`,
      ...options,
    };
  }

  get states(): string[] {
    return this.workers.map((worker) => worker.getState());
  }

  /** Polls the main task queue, and those of its limited tools and of shared keys. It may be called again. */
  async serve(agents: Iterable<DeployedAgent>): Promise<void> {
    const { shared, tuning } = this;
    const workflows = {
      workflowBundle: workflowBundle(),
      // How long a workflow waits for the worker that had it before any other may take it.
      stickyQueueScheduleToStartTimeout: '2s',
    } as const;
    await this.add({
      ...workflows,
      // Bounds memory. A run that is not cached is replayed when it next moves.
      maxCachedWorkflows: 700,
      // Model calls and most tools only wait.
      maxConcurrentActivityTaskExecutions: 1000,
      ...tuning,
    });
    for (const { agent, tools } of agents)
      for (const { name, policy, sharing } of tools) {
        if (sharing)
          await this.add({ ...workflows, taskQueue: KEY.taskQueue, activities: undefined, maxCachedWorkflows: 200 });
        const servedHere = (policy.taskQueue ?? shared.taskQueue) === shared.taskQueue;
        if (servedHere && (policy.concurrency || policy.rateLimit))
          await this.add({
            interceptors: { activity: tuning.interceptors?.activity },
            taskQueue: limitedTaskQueue(shared.taskQueue, agent.name, name),
            maxConcurrentActivityTaskExecutions: policy.concurrency,
            maxTaskQueueActivitiesPerSecond: policy.rateLimit,
          });
      }
  }

  /** Resolves once every worker has stopped. One that fails stops the others. */
  async run(): Promise<void> {
    this.phase = 'running';
    for (const worker of this.workers) this.start(worker);
    // The list can grow meanwhile.
    for (const run of this.runs) await run;
    if (this.failures.length) throw this.failures[0];
  }

  stop(): void {
    this.phase = 'stopping';
    for (const worker of this.workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  }

  private async add(own: Partial<TemporalWorkerOptions>): Promise<void> {
    const options = { ...this.shared, ...own };
    if (this.queues.has(options.taskQueue) || this.phase === 'stopping') return;
    this.queues.add(options.taskQueue);
    const worker = await UnwatchedWorker.create(options);
    this.workers.push(worker);
    if (this.phase !== 'new') this.start(worker);
  }

  private start(worker: TemporalWorker): void {
    const run = worker.run().catch((error: unknown) => this.failures.push(error));
    this.runs.push(run.finally(() => this.stop()));
    // Temporal frees a worker only through its `run`.
    if (this.phase === 'stopping') this.stop();
  }
}
