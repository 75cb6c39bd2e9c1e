import { condition } from '@temporalio/workflow';
import { jsonBytes } from '../../contracts/rules/json';
import { MAX } from '../../contracts/rules/sizes';
import type { EffectRecord } from '../../contracts/wire/state';
import type { Part } from '../run/part';

/** What a `once` call holds while it is at work. */
export interface Claim {
  key: string;
  written: string;
}

/** A root run's record of side effects, its sub-agents' included, oldest first. */
export class Ledger implements Part<'effect'> {
  readonly key = 'effect';
  readonly records: EffectRecord[] = [];
  private readonly places = new Map<string, number>();
  /** The run whose call is at work under each key. */
  private readonly holders = new Map<string, string>();
  private detailBytes = 0;
  private shedUpTo = 0;

  /** `onPut` hears what becomes of each call. */
  constructor(private readonly onPut: (record: EffectRecord) => void = () => {}) {}

  /** The number of records that the next execution inherits. */
  get size(): number {
    return this.records.reduce((count, { state }) => count + Number(state !== 'freed'), 0);
  }

  /** Waits until no other call holds either part of a claim, takes both, and gives the record that answers it. */
  async claim(run: string, { key, written }: Claim): Promise<EffectRecord | null> {
    const isFree = (): boolean => !this.holders.has(key) && !this.holders.has(written);
    while (!isFree()) await condition(isFree);
    this.holders.set(key, run).set(written, run);
    const answers = (record: EffectRecord): boolean =>
      record.state !== 'freed' &&
      (record.key === key || record.key === written || (record.state === 'unknown' && record.written === written));
    return this.records.findLast(answers) ?? null;
  }

  release({ key, written }: Claim): void {
    this.holders.delete(key);
    this.holders.delete(written);
  }

  /** The run-once calls whose outcomes are unknown. With `inFlight`, also those that are still at work. */
  unknown(inFlight = false): EffectRecord[] {
    return this.records.filter(
      ({ state, key, attempt }) =>
        state === 'unknown' && key && (inFlight || attempt !== undefined || !this.holders.has(key)),
    );
  }

  /** Frees the keys that ended runs still hold. */
  releaseAll(hasEnded: (run: string) => boolean): void {
    for (const [key, run] of this.holders) if (hasEnded(run)) this.holders.delete(key);
  }

  put(record: EffectRecord): void {
    this.onPut(record);
    this.load(record);
  }

  load(given: EffectRecord): void {
    // A record that blocks no key and will never be undone has no further use.
    const record: EffectRecord = given.key || given.open ? given : { ...given, state: 'freed', detail: undefined };
    const place = this.places.get(record.idempotencyKey) ?? this.records.length;
    this.places.set(record.idempotencyKey, place);
    this.set(place, record);
    this.shedUpTo = Math.min(this.shedUpTo, place);
    // A key is never forgotten, but the oldest arguments and results are.
    for (; this.detailBytes > MAX.effectDetailBytes; this.shedUpTo++)
      this.set(this.shedUpTo, { ...(this.records[this.shedUpTo] as EffectRecord), detail: undefined });
  }

  /** Takes what a call reports. A shared key's copy of one of this run's records does not know all that the run does. */
  report(given: EffectRecord): void {
    const own = given.shared && this.records[this.places.get(given.idempotencyKey) ?? -1];
    if (own?.state !== 'unknown' || given.state === 'freed') this.put(given);
    else this.put({ ...given, open: own.open, shared: own.shared, detail: given.detail ?? own.detail });
  }

  /** Puts everything so far beyond the reach of compensation. */
  seal(): void {
    for (const record of this.records) if (record.open) this.load({ ...record, open: false });
  }

  save(): EffectRecord[] {
    return this.records.filter(({ state }) => state !== 'freed');
  }

  /**
   * Later effects happened too, so every key stays taken. The fork did not cause them and never undoes them.
   * Freed records stay in the list, so that its pages do not shift while the source runs on.
   */
  fork(): EffectRecord[] {
    return this.records.map((record) => ({ ...record, open: false }));
  }

  private set(place: number, record: EffectRecord): void {
    const bytes = (of?: EffectRecord): number => (of?.detail ? jsonBytes(of.detail) : 0);
    this.detailBytes += bytes(record) - bytes(this.records[place]);
    this.records[place] = record;
  }
}
