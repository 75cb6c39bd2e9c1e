import { MAX } from '../../contracts/rules/sizes';
import { fingerprint } from '../../contracts/rules/text';
import type { EntryValues } from '../../contracts/wire/state';
import type { Part } from './part';

/** The ids of the messages that the run has read, each with the event that took it in. */
export class SentIds implements Part<'sent'> {
  readonly key = 'sent';
  private seqs = new Map<string, number>();

  /** Takes the fingerprint of an id. */
  locate(print: string): number | undefined {
    return this.seqs.get(print);
  }

  note(id: string | undefined, seq: number): void {
    if (id !== undefined) this.seqs.set(fingerprint(id), seq);
  }

  latest(count: number): [id: string, seq: number][] {
    return [...this.seqs].slice(-count);
  }

  load(saved: EntryValues['sent']): void {
    this.seqs = new Map(saved);
  }

  save(): EntryValues['sent'][] {
    return this.seqs.size ? [this.latest(MAX.rememberedIds)] : [];
  }

  fork(): EntryValues['sent'][] {
    return [];
  }
}
