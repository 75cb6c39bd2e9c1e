import type { Fleet } from '../../test/support/fleet';
import type { Visit } from '../../test/support/outside';
import type { Dice } from './dice';

export const NEEDS_APPROVAL = 'approved_reconciled';
const DENIED = 0.2;
/** Long enough for strikes to find calls waiting. */
const LOOK_EVERY_MS = 2000;

/** A person who works through the approvals of all runs, and sees whether a tool goes ahead without one. */
export class Approver {
  /** By action: whether it was approved. */
  readonly decisions = new Map<string, boolean>();
  readonly bypassed: string[] = [];
  private readonly sending = new Set<string>();
  // A request that an outage breaks is made again at the next look, since the call is then still listed.
  private readonly timer = setInterval(() => this.look().catch(() => undefined), LOOK_EVERY_MS).unref();

  constructor(
    private readonly fleet: Fleet,
    private readonly dice: Dice,
  ) {}

  notice({ what, args }: Visit): void {
    if (what === NEEDS_APPROVAL && !this.decisions.get(args.id)) this.bypassed.push(`${args.id} ran unapproved`);
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private async look(): Promise<void> {
    const { client } = this.fleet;
    for (const { id, run, input } of await client.waits({ kind: 'approval' })) {
      const [action, handle, wait] = [String(input.id), client.get(run), `${run} ${id}`];
      if (this.sending.has(wait)) continue;
      const approves = this.dice('deny', action) >= DENIED;
      this.decisions.set(action, approves);
      this.sending.add(wait);
      void (approves ? handle.approve(id) : handle.deny(id))
        .catch(() => undefined)
        .then(() => this.sending.delete(wait));
    }
  }
}
