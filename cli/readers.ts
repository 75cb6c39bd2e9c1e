import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, RunHandle, RunInfo } from '../client';
import type { Worker, WorkerOptions } from '../worker';
import { workerLibrary } from './server';

const PATIENCE_MS = 1500;

/**
 * Only a worker can answer for an open run, so where none does, a temporary one stands in. It has no agents and takes no
 * activities: it never calls a model or a tool, and whatever a run needs next waits for a real worker.
 * It polls only this folder's server. On any other, it could write history that older deployed workers cannot replay.
 */
export class Readers {
  private readonly started = new Map<string, Promise<Worker>>();
  /** The task queues that a real worker in this process polls. */
  readonly served = new Set<string>();

  constructor(
    private readonly client: Client,
    private readonly connection: Pick<WorkerOptions, 'address' | 'encryption'>,
    private readonly hasWorker: (taskQueue: string) => Promise<boolean>,
  ) {}

  /** Does a request that needs a worker, and leaves none behind. */
  async once<Result>(run: RunHandle, request: () => Promise<Result>): Promise<Result> {
    const { taskQueue } = await run.describe();
    return this.ask(taskQueue, request).finally(() => this.release());
  }

  /** The same for a request that only reads, which needs no worker once the run has ended. */
  async read<Result>(run: RunHandle, request: () => Promise<Result>): Promise<Result> {
    return (await run.describe()).recorded ? request() : this.once(run, request);
  }

  /** Reads many runs, one task queue after another, so that one temporary worker runs at a time. */
  async each<Result>(runs: RunInfo[], read: (run: RunHandle) => Promise<Result>): Promise<Result[]> {
    const results: Result[] = [];
    for (const { id } of runs.filter(({ recorded }) => recorded)) results.push(await read(this.client.get(id)));
    const rest = runs.filter(({ recorded }) => !recorded);
    for (const queue of new Set(rest.map(({ taskQueue }) => taskQueue))) {
      try {
        for (const { id } of rest.filter(({ taskQueue }) => taskQueue === queue))
          results.push(await this.ask(queue, () => read(this.client.get(id))));
      } finally {
        await this.release();
      }
    }
    return results;
  }

  /** Whether a real worker is there now. The server remembers a dead one for a while, so one has to answer too. */
  async workerAnswers(run: RunHandle, taskQueue: string): Promise<boolean> {
    if (!(await this.hasWorker(taskQueue))) return false;
    const asked = this.client.temporal.withAbortSignal(AbortSignal.timeout(5000), () => run.progress());
    return asked.then(Boolean, () => false);
  }

  private async ask<Result>(taskQueue: string, request: () => Promise<Result>): Promise<Result> {
    if (this.served.has(taskQueue) || this.started.has(taskQueue)) return request();
    const isPolled = await this.hasWorker(taskQueue);
    const standIn = async (): Promise<boolean> => {
      const mayPoll = (await workerLibrary().findServer())?.address === this.connection.address;
      if (mayPoll) await this.start(taskQueue);
      return mayPoll;
    };
    if (!isPolled && !(await standIn()))
      throw new Error(
        `Only a worker can answer this, and none polls the task queue ${taskQueue}. Start one, and try again.`,
      );
    const answer = request();
    if (isPolled && (await Promise.race([answer.then(() => false), sleep(PATIENCE_MS, true)]))) await standIn();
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
