import { setTimeout as sleep } from 'node:timers/promises';
import type { EventPage } from '../contracts/queries';
import type { LiveEvent, RecordedEvent, RunEvent, RunStatus } from '../contracts/run';
import { hasCode, type Link } from './link';
import { LiveView } from './live';
import { isOutage } from './result';
import { describeRun, toRunInfo } from './run-info';

export interface EventOptions {
  /** The cursor of the last event that you have seen. Default: start from the run's beginning. */
  after?: string;
  /** With false, stop at the present instead of at the run's end. */
  follow?: boolean;
  signal?: AbortSignal;
}

const POLL_MS = { busy: 150, idle: 1500 };

/** A run's events, across its executions. They come from queries and heartbeats, so watching adds nothing to history. */
export async function* runEvents(
  link: Link,
  id: string,
  { after = '0', follow = true, signal }: EventOptions,
): AsyncGenerator<RunEvent> {
  if (!/^\d+$/.test(after)) throw new Error(`${JSON.stringify(after)} is no cursor. Use the cursor of an event.`);
  let seq = Number(after);
  const live = new LiveView(link.codec);
  const withCursor = (event: RecordedEvent | LiveEvent): RunEvent => ({ ...event, cursor: String(seq) });

  /** Yields all that `page`'s execution has recorded, after anything missing from the executions before it. */
  async function* catchUp(page: EventPage): AsyncGenerator<RunEvent> {
    const { range, previous, execution } = page;
    if (!range) return;
    if (seq + 1 < range.first) {
      const earlier = previous && (await link.query({ id, execution: previous }, 'events', seq).catch(ifDeleted));
      if (earlier) yield* catchUp(earlier);
      else yield withCursor({ type: 'gap' });
    }
    for (let { events } = page; events.length; ) {
      for (const event of events) {
        yield* live.settle(event).map(withCursor);
        seq = event.seq;
        yield withCursor(event);
      }
      events = seq < range.last ? (await link.query({ id, execution }, 'events', seq)).events : [];
    }
  }

  for (let pause = POLL_MS.busy; ; await sleep(pause, undefined, { signal })) {
    signal?.throwIfAborted();
    try {
      // In this order, so that text never follows the reply that it was a part of.
      const description = await describeRun(link, id);
      const { raw, closeTime, runId, status } = description;
      const before = seq;
      const page = await link.query({ id }, 'events', seq);
      yield* catchUp(page);
      const closed = closeTime && runId === page.execution && status.name !== 'CONTINUED_AS_NEW';
      if (closed && !page.ended) {
        // Temporal ended it from outside, so it recorded no end. A follow-up will use the next number.
        const reason = `Temporal ended the run: ${status.name}.`;
        yield withCursor({
          type: 'end',
          status: toRunInfo(description).status as RunStatus,
          reason,
          seq,
          at: +closeTime,
        });
      }
      if (page.ended || closed || (!follow && page.range)) return;
      yield* (await live.observe(raw.pendingActivities ?? [])).map(withCursor);
      pause = seq > before || raw.pendingActivities?.length ? POLL_MS.busy : Math.min(pause * 1.5, POLL_MS.idle);
    } catch (error) {
      // A follower outlives dead workers and server restarts, as the run does.
      const passing = isOutage(error) || hasCode(error, 'NO_WORKER');
      if (!follow || !passing) throw error;
    }
  }
}

function ifDeleted(error: unknown): undefined {
  if (hasCode(error, 'RUN_NOT_FOUND')) return undefined;
  throw error;
}
