import { setTimeout as sleep } from 'node:timers/promises';
import type { Fleet, FleetWorker } from '../../test/support/fleet';
import type { Visit } from '../../test/support/outside';
import { pick } from './dice';

export type Fault = 'kill' | 'pause' | 'server';

/** Longer than every timeout after which Temporal hands a worker's work to another. */
const PAUSE_MS = 15_000;
/** On a busy machine a pause goes on, up to this, until `reconcile` has been asked about the attempt that it caught. */
const LONGEST_PAUSE_MS = 60_000;
const AMBUSH_MS = 10_000;

/** Does the damage. */
export class Havoc {
  readonly done: Record<Fault, number> = { kill: 0, pause: 0, server: 0 };
  /** The workers that were not killed here. */
  private readonly spared = new Set<FleetWorker>();
  private readonly paused = new Map<FleetWorker, Promise<void>>();
  /** The idempotency keys of paused attempts that `reconcile` has not yet been asked about. */
  private readonly caught = new Set<string | undefined>();
  private ambush: ((worker: FleetWorker, idempotencyKey?: string) => void) | undefined;

  constructor(private readonly fleet: Fleet) {}

  addWorker(): FleetWorker {
    const worker = this.fleet.addWorker();
    this.spared.add(worker);
    return worker;
  }

  /** The last words of each worker that died by itself. */
  deaths(): string[] {
    return [...this.spared].filter(({ pid }) => !this.fleet.workers.has(pid)).map(({ log }) => log().slice(-1000));
  }

  /** Sees each visit before the ledger does. */
  notice({ what, pid, idempotencyKey }: Visit): void {
    const worker = this.fleet.workers.get(pid);
    if (worker && !this.paused.has(worker) && what.endsWith('reconciled.begin')) this.ambush?.(worker, idempotencyKey);
    if (what.endsWith('.reconcile')) this.caught.delete(idempotencyKey);
  }

  async strike(fault: Fault, roll: number): Promise<void> {
    const { fleet } = this;
    const awake = [...fleet.workers.values()].filter((worker) => !this.paused.has(worker));
    const victim = pick(awake, roll);
    await victim.ready;
    if (fault === 'server') {
      // A worker that finds no server when it starts exits, by design.
      await Promise.all(awake.map(({ ready }) => ready));
      await fleet.killServer();
      await sleep(2000 * roll);
      await fleet.restartServer();
    } else if (fault === 'kill') {
      this.spared.delete(victim);
      await victim.kill();
      this.addWorker();
    } else await this.pause(victim);
    this.done[fault]++;
  }

  /** Resolves once no worker is paused. */
  async calm(): Promise<void> {
    await Promise.all(this.paused.values());
  }

  /** Stops the next worker that is about to cause an effect which `reconcile` will be asked about, or else `other`. */
  private pause(other: FleetWorker): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.ambush?.(other), AMBUSH_MS);
      this.ambush = (worker, idempotencyKey) => {
        clearTimeout(timer);
        this.ambush = undefined;
        if (idempotencyKey) this.caught.add(idempotencyKey);
        worker.signal('SIGSTOP');
        this.paused.set(worker, this.resume(worker, idempotencyKey));
        resolve();
      };
    });
  }

  private async resume(worker: FleetWorker, idempotencyKey: string | undefined): Promise<void> {
    const latest = Date.now() + LONGEST_PAUSE_MS;
    await sleep(PAUSE_MS);
    while (this.caught.has(idempotencyKey) && Date.now() < latest) await sleep(200);
    worker.signal('SIGCONT');
    this.paused.delete(worker);
  }
}
