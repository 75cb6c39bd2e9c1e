import { setTimeout as sleep } from 'node:timers/promises';
import type { Visit } from '../../test/support/outside';
import type { Dice } from './dice';

/**
 * The system that the `once` tools act on. It never drops a duplicate: whatever reaches it twice happens twice.
 * Its one defence is the fence. Once it has told `reconcile` that an attempt did nothing, it refuses that attempt.
 */
export class Ledger {
  /** For each action, the idempotency key of every time that it happened. */
  readonly effects = new Map<string, string[]>();
  readonly counts = { reconciles: 0, fenced: 0 };
  private readonly fences = new Map<string, number>();
  private readonly visits = new Map<string, number>();

  constructor(
    private readonly dice: Dice,
    private readonly fencing: boolean,
  ) {}

  async serve(visit: Visit): Promise<unknown> {
    const { what, args } = visit;
    if (what.endsWith('.begin')) return null;
    const place = `${what} ${args.id}`;
    const nth = (this.visits.get(place) ?? 0) + 1;
    this.visits.set(place, nth);
    if (what.endsWith('.reconcile')) return this.reconcile(visit, nth);
    const answer = what === 'look' ? args.id : this.apply(visit, this.dice('refuse', place, nth));
    // The effect has happened and the tool does not know yet: the worst moment for a kill.
    await sleep(400 * this.dice('delay', place, nth));
    if (this.dice('lose', place, nth) < 0.15) throw new Error('The answer was lost.');
    return answer;
  }

  private apply(visit: Visit, roll: number): string {
    const { args, attempt } = visit;
    const idempotencyKey = nameOf(visit);
    if (this.fencing && attempt <= (this.fences.get(idempotencyKey) ?? 0)) {
      this.counts.fenced++;
      throw new Error('This attempt was fenced off.');
    }
    if (roll < 0.1) throw new Error('The request was lost.');
    this.effects.set(args.id, [...(this.effects.get(args.id) ?? []), idempotencyKey]);
    return receiptFor(args.id);
  }

  private reconcile(visit: Visit, nth: number): unknown {
    const { args, attempt } = visit;
    const idempotencyKey = nameOf(visit);
    // For as many tries as one reconcile gets, so that the answer comes only when the model asks again.
    if (nth <= 3 && this.dice('down', args.id) < 0.25) throw new Error('The ledger is down.');
    this.counts.reconciles++;
    if (this.effects.get(args.id)?.includes(idempotencyKey)) return { applied: true, result: receiptFor(args.id) };
    this.fences.set(idempotencyKey, Math.max(attempt, this.fences.get(idempotencyKey) ?? 0));
    return { applied: false };
  }
}

const nameOf = ({ args, idempotencyKey }: Visit): string => args.reference ?? idempotencyKey;

export const receiptFor = (action: string): string => `receipt for ${action}`;
