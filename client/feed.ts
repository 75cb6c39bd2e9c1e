import type { RecordedEvent } from '../contracts/wire/run';
import { hasCode, type Link } from './link';
import { LiveState } from './live';
import { type Description, type Reading, recordedEvents } from './read-run';
import { isOutage } from './result';
import { describeRun } from './run-info';

/** The pause between two looks at a run. It grows while nothing happens. */
const POLL_MS = { first: 25, busy: 250, idle: 1000 };
/** A query waits for a workflow task that is under way, so it is put off for up to this long. */
const SETTLE_MS = 500;
const KEPT = { events: 2000, chars: 2 ** 21 };

/**
 * The one reader of a run that all its watchers on a client share. It describes the run, which Temporal Cloud does not
 * bill, and queries it only when its history has grown.
 */
export class Feed {
  readonly live: LiveState;
  /** The latest recorded events, up to the one numbered `head`. */
  events: RecordedEvent[] = [];
  /** Counts the looks, so that a watcher can tell an ending from before it came. */
  looks = 0;
  ending: Reading | undefined;
  failure: { error: unknown } | undefined;
  private watchers = 0;
  private readonly listeners = new Set<() => void>();
  private pause = POLL_MS.first;
  private heardAt = Number.NEGATIVE_INFINITY;
  private wake: (() => void) | undefined;
  private seen = { execution: '', length: -1, at: 0 };
  private unsubscribe: (() => void) | undefined;

  constructor(
    private readonly link: Link,
    private readonly id: string,
    public head: number,
  ) {
    this.live = new LiveState(link.codec);
  }

  /** Gives the function by which the watcher leaves. The feed stops with its last watcher. */
  join(): () => void {
    if (this.watchers++ === 0) {
      this.link.feeds.set(this.id, this);
      void this.follow();
    }
    return () => {
      if (--this.watchers === 0) this.stop();
    };
  }

  covers(seq: number): boolean {
    return seq >= this.head - this.events.length;
  }

  /** Resolves at the next change, or when `signal` aborts. */
  changed(signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        this.listeners.delete(done);
        signal?.removeEventListener('abort', done);
        resolve();
      };
      this.listeners.add(done);
      signal?.addEventListener('abort', done);
    });
  }

  /** Looks at once, since the run is known to be moving. */
  hurry(): void {
    if (this.pause === POLL_MS.first) return;
    this.pause = POLL_MS.first;
    this.wake?.();
  }

  private async follow(): Promise<void> {
    while (this.watchers && !this.ending && !this.failure) {
      let longest = POLL_MS.idle;
      try {
        longest = await this.look();
      } catch (error) {
        // A follower outlives dead workers and server restarts, as the run does.
        if (!isOutage(error) && !hasCode(error, 'NO_WORKER')) this.failure = { error };
      }
      if (this.ending || this.failure) this.stop();
      this.tell();
      if (!this.watchers || this.ending || this.failure) break;
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, this.pause);
        this.wake = () => resolve(clearTimeout(timer));
        this.pause = Math.min(this.pause * 1.5, longest);
      });
    }
    this.stop();
  }

  /** Resolves to the longest pause that suits the run's state. */
  private async look(): Promise<number> {
    this.looks++;
    const description = await describeRun(this.link, this.id);
    const { runId, historyLength, closeTime, raw } = description;
    if (runId !== this.seen.execution) this.enter(runId);
    const isMoving = raw.pendingWorkflowTask && performance.now() - this.seen.at < SETTLE_MS;
    if (historyLength !== this.seen.length && !isMoving) {
      await this.read(description);
      this.seen = { execution: runId, length: historyLength, at: performance.now() };
      this.pause = POLL_MS.first;
    } else if (historyLength === this.seen.length) this.seen.at = performance.now();
    if (!closeTime) await this.live.observe(raw.pendingActivities ?? []);
    const isStreaming = performance.now() - this.heardAt < POLL_MS.idle;
    return (raw.pendingActivities?.length && !isStreaming) || isMoving ? POLL_MS.busy : POLL_MS.idle;
  }

  private enter(execution: string): void {
    this.seen = { execution, length: -1, at: performance.now() };
    this.live.beginExecution();
    this.unsubscribe?.();
    this.unsubscribe = this.link.live.subscribe(execution, (message) => {
      if (execution !== this.seen.execution) return;
      this.live.hear(message);
      this.heardAt = 'deltas' in message ? performance.now() : Number.NEGATIVE_INFINITY;
      if ('done' in message || (this.live.draft?.seq ?? 0) > this.head) this.hurry();
      this.tell();
    });
  }

  private async read(description: Description): Promise<void> {
    const reading = recordedEvents(this.link, description, this.head);
    for (let next = await reading.next(); ; next = await reading.next()) {
      if (next.done) {
        if (next.value.ended) this.ending = next.value;
        break;
      }
      if (next.value.type === 'gap') this.events = [];
      else {
        this.events.push(next.value);
        this.head = next.value.seq;
        this.live.settle(next.value);
      }
    }
    let chars = 0;
    const overflow = this.events.findLastIndex((event) => {
      chars += 'text' in event ? event.text.length : 0;
      return chars > KEPT.chars;
    });
    this.events = this.events.slice(overflow + 1).slice(-KEPT.events);
  }

  private tell(): void {
    for (const listener of [...this.listeners]) listener();
  }

  private stop(): void {
    if (this.link.feeds.get(this.id) === this) this.link.feeds.delete(this.id);
    this.unsubscribe?.();
    this.unsubscribe = undefined;
    this.wake?.();
  }
}
