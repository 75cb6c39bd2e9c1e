import { jsonBytes } from '../../contracts/rules/json';
import { MAX } from '../../contracts/rules/sizes';
import type { EffectRecord, EntryValues } from '../../contracts/wire/state';
import type { Part } from '../run/part';

type Saved = EntryValues['keyless'];

/**
 * The latest `once` calls with no key that took effect, for a fork that stands in for their turns. The ledger forgets
 * them, and the conversation lacks those of programs and sub-agents.
 */
export class KeylessCalls implements Part<'keyless'> {
  readonly key = 'keyless';
  private readonly calls = new Map<string, Saved>();
  private bytes = 0;

  /** Takes each change to the ledger. A call that is undone stays, as `freed`. */
  note(record: EffectRecord, turn: number): void {
    const known = this.calls.get(record.idempotencyKey);
    if (known || (record.state === 'applied' && record.written && !record.key))
      this.load({ turn: known?.turn ?? turn, record });
  }

  after(turn: number): EffectRecord[] {
    return this.save().flatMap((each) => (each.turn > turn ? each.record : []));
  }

  load(saved: Saved): void {
    const known = this.calls.get(saved.record.idempotencyKey);
    this.calls.set(saved.record.idempotencyKey, saved);
    this.bytes += jsonBytes(saved) - (known ? jsonBytes(known) : 0);
    for (const [id, oldest] of this.calls) {
      if (this.bytes <= MAX.keylessBytes) return;
      this.calls.delete(id);
      this.bytes -= jsonBytes(oldest);
    }
  }

  save(): Saved[] {
    return [...this.calls.values()];
  }

  fork(turn: number): Saved[] {
    return this.save().filter((each) => each.turn <= turn);
  }
}
