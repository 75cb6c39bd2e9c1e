import { log } from '@temporalio/workflow';
import { faultInDelivery } from '../../contracts/rules/decision';
import { canonicalJson, jsonBytes } from '../../contracts/rules/json';
import { formatBytes, MAX } from '../../contracts/rules/sizes';
import { fingerprint } from '../../contracts/rules/text';
import type { DecisionReceipt } from '../../contracts/wire/run';
import type { DeliveredEvent, OpenWait, SavedDelivery } from '../../contracts/wire/wait';
import type { Part } from '../run/part';
import { pause } from '../temporal/activity';
import type { Sent } from './call-waits';
import { stale, type Waits } from './waits';

const RECHECK_MS = 60_000;

/** What has been delivered to a run: the events that no call has taken yet, and the names that calls have taken. */
export class Deliveries implements Part<'delivery'> {
  readonly key = 'delivery';
  private held: DeliveredEvent[] = [];
  private taken = new Set<string>();
  /** The waits that are being offered held events. */
  private readonly offering = new Set<string>();
  /** Set once the run has opened. */
  waits: Waits | undefined;

  /** One that differs from a held one is kept too, in case the first turns out not to fit. */
  isRepeat({ name, value }: DeliveredEvent): boolean {
    if (this.waitsFor(name).length) return false;
    const json = canonicalJson(value);
    return this.taken.has(fingerprint(name)) || this.heldFor(name).some((held) => canonicalJson(held.value) === json);
  }

  whyFull(event: DeliveredEvent): string | undefined {
    const hasRoom = this.held.length < MAX.heldDeliveries && jsonBytes([this.held, event]) <= MAX.heldDeliveryBytes;
    if (hasRoom || this.waitsFor(event.name).length) return undefined;
    return `The run holds ${MAX.heldDeliveries} deliveries, or ${formatBytes(MAX.heldDeliveryBytes)} of them, that no call waits for. Check the name.`;
  }

  /** Gives an event to every call that waits for its name, or holds it until one does. */
  async take(event: DeliveredEvent): Promise<DecisionReceipt> {
    const { name, value } = event;
    const waiting = this.waitsFor(name);
    if (!waiting.length) {
      const status = this.heldFor(name).length ? 'repeated' : 'held';
      this.held.push({ name, value });
      return { accepted: true, status };
    }
    const receipts = await Promise.all(waiting.map(({ id }) => this.offer(id, event)));
    if (receipts.some(({ accepted }) => accepted)) return { accepted: true, status: 'delivered' };
    return this.isRepeat(event) ? { accepted: true, status: 'repeated' } : (receipts[0] as DecisionReceipt);
  }

  /** Holds an event that came as a signal, past the limit too since a signal cannot be refused, and offers it to the calls that wait. */
  receive(event: DeliveredEvent): void {
    const fault = faultInDelivery(event);
    if (fault) log.warn(`Ignored a delivery. ${fault}`);
    if (fault || this.isRepeat(event)) return;
    this.held.push({ name: event.name, value: event.value });
    for (const { id } of this.waitsFor(event.name)) void this.offerHeld(id, event.name);
  }

  /** Offers a wait the held events of its name, oldest first, until it takes one. */
  async offerHeld(id: string, name: string): Promise<void> {
    // The round that is under way also comes to what has arrived since.
    if (this.offering.has(id)) return;
    this.offering.add(id);
    const offered = new Set<DeliveredEvent>();
    const next = (): DeliveredEvent | undefined => this.heldFor(name).find((each) => !offered.has(each));
    for (let event = next(); event; event = next()) {
      offered.add(event);
      const receipt = await this.offer(id, event, true);
      if (receipt.accepted) break;
      if (receipt.fieldErrors) this.held = this.held.filter((each) => each !== event);
      // No worker could check it, or the wait is over.
      else if (this.waitsFor(name).some((wait) => wait.id === id) && (await pause(RECHECK_MS))) offered.delete(event);
    }
    this.offering.delete(id);
  }

  noteTaken(name: string): void {
    this.held = this.held.filter((each) => each.name !== name);
    this.taken.add(fingerprint(name));
  }

  /** What the execution before this one held comes before what has arrived since. */
  load(saved: SavedDelivery): void {
    if ('taken' in saved) {
      this.taken = new Set(saved.taken);
      this.held = this.held.filter(({ name }) => !this.taken.has(fingerprint(name)));
    } else this.held.unshift(saved);
  }

  save(): SavedDelivery[] {
    const taken = [...this.taken].slice(-MAX.rememberedIds);
    return [...(taken.length ? [{ taken }] : []), ...this.held.toReversed()];
  }

  fork(): SavedDelivery[] {
    return [];
  }

  private async offer(id: string, { value }: DeliveredEvent, wasHeld = false): Promise<DecisionReceipt> {
    return this.waits?.answer(id, { value, wasHeld } satisfies Sent) ?? stale();
  }

  private waitsFor(name: string): OpenWait[] {
    return this.waits?.list().filter((wait) => wait.name === name) ?? [];
  }

  private heldFor(name: string): DeliveredEvent[] {
    return this.held.filter((each) => each.name === name);
  }
}
