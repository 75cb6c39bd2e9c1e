import { jsonBytes } from '../../contracts/rules/json';

/** Signals that are sent together travel in one request, of which Temporal takes 4 MiB. */
const BYTES_IN_FLIGHT = 1024 * 1024;

/** Sends signals, never more at once than one request holds. Those in flight together may arrive in any order. */
export class Outbox {
  private inFlight = 0;
  private readonly waiting: { bytes: number; resume(): void }[] = [];

  async send(payload: unknown, signal: () => Promise<void>): Promise<void> {
    const bytes = jsonBytes(payload);
    await new Promise<void>((resume) => {
      this.waiting.push({ bytes, resume });
      this.admit();
    });
    try {
      await signal();
    } finally {
      this.inFlight -= bytes;
      this.admit();
    }
  }

  private admit(): void {
    for (let [next] = this.waiting; next; [next] = this.waiting) {
      if (this.inFlight && this.inFlight + next.bytes > BYTES_IN_FLIGHT) return;
      this.inFlight += next.bytes;
      this.waiting.shift();
      next.resume();
    }
  }
}
