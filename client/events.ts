import { setTimeout as sleep } from 'node:timers/promises';
import { isCursor, messageIn } from '../contracts/rules/cursor';
import type { LiveEvent, RecordedEvent, RunEvent } from '../contracts/wire/run';
import { Feed } from './feed';
import { hasCode, type Link } from './link';
import { LiveView } from './live';
import { locateMessage, type Reading, readEventPage, recordedEvents, targetOf } from './read-run';
import { isOutage } from './result';
import { describeRun } from './run-info';

/** The options of `run.events`. A cursor stays valid across rollovers and follow-ups. */
export interface EventOptions {
  /** The cursor of the last event that you have seen. Default: start from the run's beginning. */
  after?: string;
  /** With false, stop at the present instead of at the run's end. */
  follow?: boolean;
  signal?: AbortSignal;
}

const RETRY_MS = 500;

/** A run's events, across its executions. Watching adds nothing to history. */
export async function* runEvents(
  link: Link,
  id: string,
  { after = '0', follow = true, signal }: EventOptions,
): AsyncGenerator<RunEvent> {
  const message = messageIn(after);
  if (!isCursor(after)) throw new Error(`${JSON.stringify(after)} is no cursor. Use the cursor of an event.`);
  const view = new LiveView();
  let seq = message ? undefined : Number(after);
  const withCursor = (event: RecordedEvent | LiveEvent): RunEvent => ({ ...event, cursor: String(seq) });

  function* pass(event: RecordedEvent | { type: 'gap' }): Generator<RunEvent> {
    if (event.type !== 'gap') {
      yield* view.settle({ ...event, seq: event.seq + Number(event.seq === seq) }).map(withCursor);
      seq = event.seq;
    }
    yield withCursor(event);
  }

  /** Reads up to the present by itself. */
  async function* catchUp(from: number): AsyncGenerator<RunEvent, Reading> {
    const reading = recordedEvents(link, await describeRun(link, id), from);
    for (let next = await reading.next(); ; next = await reading.next()) {
      if (!next.done) yield* pass(next.value);
      else {
        if (next.value.unrecordedEnd) yield* pass(next.value.unrecordedEnd);
        return next.value;
      }
    }
  }

  /** Follows the shared feed. It gives false when this watcher must read by itself, having fallen behind or come late. */
  async function* listen(feed: Feed): AsyncGenerator<RunEvent, boolean> {
    const joinedAt = feed.looks;
    const leave = feed.join();
    try {
      for (;;) {
        signal?.throwIfAborted();
        const at = seq ?? 0;
        if (!feed.covers(at)) return false;
        const next = feed.events[feed.events.length - (feed.head - at)];
        const news = next ? pass(next) : view.catchUp(feed.live, at).map(withCursor);
        if (!Array.isArray(news) || news.length) yield* news;
        else if (feed.failure) throw feed.failure.error;
        else if (!feed.ending) await feed.changed(signal);
        else {
          if (feed.looks === joinedAt) return false;
          if (feed.ending.unrecordedEnd) yield* pass(feed.ending.unrecordedEnd);
          return true;
        }
      }
    } finally {
      leave();
    }
  }

  for (; ; await sleep(RETRY_MS / 5, undefined, { signal })) {
    signal?.throwIfAborted();
    try {
      seq ??= await startOfMessage(link, id, message ?? '', follow, signal);
      if (seq === undefined) return;
      let feed = follow ? link.feeds.get(id) : undefined;
      if (!feed?.covers(seq)) {
        const { last, ended } = yield* catchUp(seq);
        if (ended || (!follow && last !== undefined)) return;
        if (!follow) continue;
        feed = link.feeds.get(id) ?? new Feed(link, id, Math.min(seq, last ?? 0));
      }
      if (yield* listen(feed)) return;
    } catch (error) {
      // A follower outlives dead workers and server restarts, as the run does.
      if (!follow || !(isOutage(error) || hasCode(error, 'NO_WORKER'))) throw error;
      await sleep(RETRY_MS, undefined, { signal });
    }
  }
}

/** The event before the one that took a message in. With `follow`, it waits until the run has read the message. */
async function startOfMessage(
  link: Link,
  id: string,
  message: string,
  follow: boolean,
  signal?: AbortSignal,
): Promise<number | undefined> {
  for (let pause = 20, seen = ''; ; pause = Math.min(1.5 * pause, 2 * RETRY_MS)) {
    const description = await describeRun(link, id);
    const target = targetOf(description);
    const state = `${target.execution} ${description.historyLength}`;
    const seq = state === seen ? undefined : await locateMessage(link, target, message);
    if (seq !== undefined) return Math.max(0, seq - 1);
    // A run that was cancelled before it read the message has only its end to show.
    if (target.isClosed && description.status.name !== 'CONTINUED_AS_NEW')
      return Math.max(0, ((await readEventPage(link, target, Number.MAX_SAFE_INTEGER)).range?.last ?? 0) - 1);
    if (!follow) return undefined;
    seen = state;
    await sleep(pause, undefined, { signal });
  }
}
