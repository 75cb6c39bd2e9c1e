import { setTimeout as sleep } from 'node:timers/promises';
import type { RunHandle } from '../client';
import type { Json, JsonObject } from '../contracts/rules/json';
import type { OpenWait, WaitKind } from '../contracts/wire/wait';

/** What a test does about one wait. `expire` is its time running out, which is how a sleep is skipped. */
export type WaitStep =
  { approve: true | JsonObject } | { deny: string } | { answer: string } | { deliver: Json } | { expire: true };

/** One step for each wait, in the order in which they begin, or a function that is asked about each. */
export type WaitScript = WaitStep[] | ((wait: OpenWait) => WaitStep | Promise<WaitStep>);

/** How long a wait that no script covers may stay open, in case the test ends it by other means. */
const GRACE_MS = 5000;
/** A wait that ends by itself within this time is left to. */
const SHORT_MS = 60_000;
const HINTS: Record<WaitKind, [string, string]> = {
  approval: ['approval', '{ approve: true }'],
  question: ['an answer', "{ answer: 'yes' }"],
  event: ['a delivery', '{ deliver: result }'],
  sleep: ['its sleep to end', '{ expire: true }'],
};

/** Plays a script on a run's waits. */
export class WaitPlayer {
  private readonly seen = new Map<string, number>();
  private used = 0;

  /** With `failsOnHang`, a wait that nothing will end fails the test. */
  constructor(
    private readonly script: WaitScript | undefined,
    private readonly failsOnHang: boolean,
  ) {}

  /** Resolves once `signal` aborts, and rejects with what is wrong. */
  async play(run: RunHandle<unknown>, signal: AbortSignal): Promise<void> {
    for (; (this.script || this.failsOnHang) && !signal.aborted; await sleep(50))
      for (const wait of await run.waits()) {
        const since = this.seen.get(wait.id);
        if (since === undefined) await this.begin(run, wait);
        else if (Date.now() - since > GRACE_MS) throw hangs(wait);
      }
  }

  assertDone(): void {
    if (Array.isArray(this.script) && this.used < this.script.length)
      throw new Error(`waits has ${this.script.length} steps, but the run waited only ${this.used} times.`);
  }

  private async begin(run: RunHandle<unknown>, wait: OpenWait): Promise<void> {
    const { script } = this;
    const step = typeof script === 'function' ? await script(wait) : script?.[this.used];
    const endsSoon = wait.deadline !== undefined && Date.parse(wait.deadline) - Date.now() <= SHORT_MS;
    this.seen.set(wait.id, step || endsSoon || !this.failsOnHang ? Number.POSITIVE_INFINITY : Date.now());
    if (!step) return;
    this.used++;
    const { id, name } = wait;
    const by = 'test';
    if ('expire' in step) await run.expire(id);
    else if ('approve' in step) await run.approve(id, { by, input: step.approve === true ? undefined : step.approve });
    else if ('deny' in step) await run.deny(id, { by, reason: step.deny });
    else if ('answer' in step) await run.answer(id, step.answer, { by });
    else if ('deliver' in step && name) await run.deliver(name, step.deliver);
    else throw new Error(`${JSON.stringify(step)} cannot end this wait. ${hangs(wait).message}`);
  }
}

function hangs({ kind, tool }: OpenWait): Error {
  const [what, step] = HINTS[kind];
  return new Error(
    `The call to ${tool} waits for ${what}, and nothing in this test gives that. Pass waits: [${step}], or steer the run with rig.start.`,
  );
}
