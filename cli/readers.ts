import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, RunHandle } from '../client';
import type { Worker, WorkerOptions } from '../worker';
import { workerLibrary } from './server';

const PATIENCE_MS = 1500;

/**
 * Only a worker can answer a query, so where none does, a temporary one stands in. It has no agents and takes no
 * activities: it never calls a model or a tool, and whatever a run needs next waits for a real worker.
 */
export class Readers {
  private readonly started = new Map<string, Promise<Worker>>();
  /** The task queues that a real worker in this process polls. */
  readonly served = new Set<string>();

  constructor(
    private readonly client: Client,
    private readonly connection: Pick<WorkerOptions, 'address' | 'encryption'>,
  ) {}

  /** Does a request that needs a worker, and leaves none behind. */
  async once<Result>(run: RunHandle, request: () => Promise<Result>): Promise<Result> {
    const { taskQueue } = await run.describe();
    return this.ask(taskQueue, request).finally(() => this.release());
  }

  /** Reads many runs, one task queue after another, so that one temporary worker runs at a time. */
  async each<Result>(
    runs: { id: string; taskQueue: string }[],
    read: (run: RunHandle) => Promise<Result>,
  ): Promise<Result[]> {
    const results: Result[] = [];
    for (const queue of new Set(runs.map(({ taskQueue }) => taskQueue))) {
      try {
        for (const { id } of runs.filter(({ taskQueue }) => taskQueue === queue))
          results.push(await this.ask(queue, () => read(this.client.get(id))));
      } finally {
        await this.release();
      }
    }
    return results;
  }

  /** Whether a real worker is there now. The server remembers a dead one for a while, so one has to answer too. */
  async workerAnswers(run: RunHandle, taskQueue: string): Promise<boolean> {
    if (!(await this.client.hasWorker(taskQueue))) return false;
    const asked = this.client.temporal.withAbortSignal(AbortSignal.timeout(5000), () => run.progress());
    return asked.then(Boolean, () => false);
  }

  private async ask<Result>(taskQueue: string, request: () => Promise<Result>): Promise<Result> {
    if (this.served.has(taskQueue) || this.started.has(taskQueue)) return request();
    if (!(await this.client.hasWorker(taskQueue))) return this.start(taskQueue).then(request);
    const answer = request();
    if (await Promise.race([answer.then(() => false), sleep(PATIENCE_MS, true)])) await this.start(taskQueue);
    return answer;
  }

  private async start(taskQueue: string): Promise<void> {
    // With no cache, Temporal never holds a run's next step back for this worker.
    const tuning = { enableNonLocalActivities: false, maxCachedWorkflows: 0 };
    const worker = workerLibrary().createWorker({
      ...this.connection,
      agents: [],
      taskQueue,
      tuning,
      signals: [],
      log() {},
    });
    this.started.set(taskQueue, worker);
    // A failure surfaces in `release`.
    (await worker).run().catch(() => {});
  }

  private async release(): Promise<void> {
    const workers = [...this.started.values()];
    this.started.clear();
    for (const worker of workers) await (await worker).shutdown();
  }
}
