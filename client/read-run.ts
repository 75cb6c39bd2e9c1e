// Reading a run: from its history once it has closed, and from a worker while it is open.

import { setTimeout as sleep } from 'node:timers/promises';
import { readPages } from '../contracts/rules/page';
import type { Message } from '../contracts/wire/conversation';
import type { EventPage, RunProgress } from '../contracts/wire/queries';
import { noUsage, type RecordedEvent, type RunStatus, type WaitingOn } from '../contracts/wire/run';
import { WAIT_KINDS } from '../contracts/wire/wait';
import { type ClosedExecution, readClosed } from './closed-execution';
import { hasCode, ifDeleted, type Link } from './link';
import { awaitResult } from './result';
import { describeRun, toRunInfo } from './run-info';
import { waitingOn } from './waiting-on';

/** One execution, and what the server says of it. */
export interface Target {
  id: string;
  execution: string;
  taskQueue: string;
  isClosed: boolean;
}

export type Description = Awaited<ReturnType<typeof describeRun>>;

export function targetOf({ workflowId: id, runId: execution, taskQueue, closeTime }: Description): Target {
  return { id, execution, taskQueue, isClosed: Boolean(closeTime) };
}

/** An execution with no record is known best by a worker, if there is one. */
async function read<Value>(
  link: Link,
  target: Target,
  fromHistory: (closed: ClosedExecution) => Value,
  ask: () => Promise<Value>,
): Promise<Value> {
  if (!target.isClosed) return ask();
  const closed = await readClosed(link, target.id, target.execution);
  if (closed.isWhole || !(await link.hasWorker(target.taskQueue))) return fromHistory(closed);
  return ask().catch((error: unknown) => {
    if (!hasCode(error, 'NO_WORKER')) throw error;
    return fromHistory(closed);
  });
}

export function readEventPage(link: Link, target: Target, after: number): Promise<EventPage> {
  const fromHistory = ({ events, last, previous }: ClosedExecution): EventPage => ({
    events: events.filter(({ seq }) => seq > after),
    range: { first: last - events.length + 1, last },
    execution: target.execution,
    previous,
    ended: events.at(-1)?.type === 'end',
  });
  return read(link, target, fromHistory, () => link.query(target, 'events', after));
}

/** The number of the event that took in a message, by the fingerprint of its id. */
export function locateMessage(link: Link, target: Target, message: string): Promise<number | undefined> {
  const ask = async (): Promise<number | undefined> => (await link.query(target, 'locate', message)).seq;
  return read(link, target, ({ end }) => end?.sent.find(([id]) => id === message)?.[1], ask);
}

export async function readTranscript(link: Link, id: string): Promise<Message[]> {
  for (; ; await sleep(200)) {
    const target = targetOf(await describeRun(link, id));
    const ask = async (): Promise<Message[] | undefined> => {
      let loading = false;
      const messages = await readPages(async (from) => {
        const page = await link.query(target, 'messages', from);
        loading ||= !page;
        return page ?? { items: [], total: 0 };
      });
      return loading ? undefined : messages;
    };
    const messages = await read(link, target, ({ end }) => structuredClone(end?.messages), ask);
    if (messages) return messages;
  }
}

export async function readProgress(link: Link, id: string): Promise<RunProgress> {
  const description = await describeRun(link, id);
  const target = targetOf(description);
  const { status, turns = 0, usage = { ...noUsage(), dollars: null } } = toRunInfo(description);
  const fromHistory = ({ end }: ClosedExecution): RunProgress => end?.progress ?? { status, turns, usage };
  const { waitingOn: own = [], ...progress } = await read(link, target, fromHistory, () =>
    link.query(target, 'status'),
  );
  // A terminated run answers as it was at its last moment.
  if (target.isClosed) return { ...progress, status };
  const isWait = ({ kind }: WaitingOn): boolean => WAIT_KINDS.some((each) => each === kind);
  const seen = await waitingOn(description, link.codec);
  return { ...progress, waitingOn: [...own, ...seen.filter((each) => !isWait(each) || !own.some(isWait))] };
}

/** Where a reading of recorded events has come to. */
export interface Reading {
  /** The number of the run's last event. Absent while its execution is still loading. */
  last?: number;
  ended: boolean;
  /** For a run that Temporal ended, which recorded no end. A follow-up will use the next number. */
  unrecordedEnd?: RecordedEvent;
}

/** The recorded events after `after`, through every execution up to the one that is described. */
export async function* recordedEvents(
  link: Link,
  description: Description,
  after: number,
): AsyncGenerator<RecordedEvent | { type: 'gap' }, Reading> {
  let seq = after;
  async function* catchUp(target: Target, page: EventPage): AsyncGenerator<RecordedEvent | { type: 'gap' }> {
    const { range, previous } = page;
    if (!range) return;
    if (seq + 1 < range.first) {
      const before = { ...target, execution: previous ?? '', isClosed: true };
      const earlier = previous && (await readEventPage(link, before, seq).catch(ifDeleted));
      if (earlier) yield* catchUp(before, earlier);
      else yield { type: 'gap' };
    }
    for (
      let { events } = page;
      events.length;
      events = seq < range.last ? (await readEventPage(link, target, seq)).events : []
    )
      for (const event of events) {
        seq = event.seq;
        yield event;
      }
  }
  const target = targetOf(description);
  const page = await readEventPage(link, target, after);
  yield* catchUp(target, page);
  const { closeTime, status } = description;
  const last = page.range?.last;
  if (page.ended || !closeTime || status.name === 'CONTINUED_AS_NEW') return { last, ended: page.ended };
  const isOwnEnd = status.name === 'COMPLETED' || status.name === 'FAILED';
  const reason = isOwnEnd
    ? (await awaitResult(link, target.id, undefined, target.execution)).reason
    : `Temporal ended the run: ${status.name}.`;
  const end = { type: 'end', status: toRunInfo(description).status as RunStatus, reason, seq, at: +closeTime } as const;
  return { last, ended: true, unrecordedEnd: end };
}
