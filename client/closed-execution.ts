import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { Referents } from '../contracts/rules/record';
import type { Message } from '../contracts/wire/conversation';
import type { RunProgress } from '../contracts/wire/queries';
import type { ExecutionRecord } from '../contracts/wire/record';
import type { RecordedEvent } from '../contracts/wire/run';
import type { EntryValues } from '../contracts/wire/state';
import type { Link } from './link';
import { salvage } from './salvage';
import { decode } from './waiting-on';

/** A closed execution, as its history tells it. */
export interface ClosedExecution {
  events: RecordedEvent[];
  /** The number of its last event. */
  last: number;
  previous?: string;
  /** Absent at a rollover. */
  end?: { messages: Message[]; progress?: RunProgress; sent: EntryValues['sent'] };
  /** Without a record, it is pieced together, and lacks what the workflow alone knew. */
  isWhole: boolean;
}

/** An event of a history, with its payloads decoded. `activity` is the type and input of the activity that it ends. */
export interface HistoryEntry {
  kind: 'started' | 'signal' | 'scheduled' | 'completed' | 'other';
  at: number;
  values: unknown[];
  activity?: { type: string; input: unknown };
}

export function readClosed(link: Link, id: string, execution: string): Promise<ClosedExecution> {
  return link.closed.get(execution) ?? remember(link, execution, read(link, id, execution));
}

/** Briefly, since a reader often asks for the events and the transcript together. */
function remember({ closed }: Link, execution: string, reading: Promise<ClosedExecution>): Promise<ClosedExecution> {
  closed.set(execution, reading);
  reading.catch(() => closed.delete(execution));
  return reading;
}

async function read(link: Link, id: string, execution: string): Promise<ClosedExecution> {
  const entries = await readHistory(link, id, execution);
  const packed = entries.findLast(({ activity }) => activity?.type === 'agent:record')?.values[0];
  if (typeof packed !== 'string') return salvage(entries);
  const record: ExecutionRecord = JSON.parse((await promisify(gunzip)(Buffer.from(packed, 'base64'))).toString());
  const referents = new Referents();
  for (const { values, activity, kind } of entries)
    if (kind !== 'scheduled' && activity?.type !== 'agent:record') for (const value of values) referents.add(value);
  const events = referents.restore<RecordedEvent>(record.events);
  const messages = referents.restore<Message>(record.end?.messages ?? []);
  if (!events || !messages) return salvage(entries);
  return { ...record, events, end: record.end && { ...record.end, messages }, isWhole: true };
}

async function readHistory(link: Link, id: string, execution: string): Promise<HistoryEntry[]> {
  const { events } = await link.about(id, () => link.temporal.workflow.getHandle(id, execution).fetchHistory());
  const scheduled = new Map<string, HistoryEntry['activity']>();
  const entries: HistoryEntry[] = [];
  for (const event of events ?? []) {
    const started = event.workflowExecutionStartedEventAttributes;
    const signal = event.workflowExecutionSignaledEventAttributes;
    const begun = event.activityTaskScheduledEventAttributes;
    const completed = event.activityTaskCompletedEventAttributes;
    const marker = event.markerRecordedEventAttributes?.details;
    const child = event.childWorkflowExecutionCompletedEventAttributes;
    const update = event.workflowExecutionUpdateAcceptedEventAttributes?.acceptedRequest?.input;
    const { payloads } =
      started?.input ??
      signal?.input ??
      begun?.input ??
      completed?.result ??
      marker?.result ??
      child?.result ??
      update?.args ??
      {};
    if (!payloads?.length) continue;
    const values = await Promise.all(payloads.map((payload) => decode([payload], link.codec)));
    if (begun) scheduled.set(String(event.eventId), { type: begun.activityType?.name ?? '', input: values[0] });
    // The SDK's own note on a local activity, which no codec covers.
    const local = marker && (await decode<{ activity_type: string }>(marker.data?.payloads, undefined));
    entries.push({
      kind: started ? 'started' : signal ? 'signal' : begun ? 'scheduled' : completed || marker ? 'completed' : 'other',
      at: Number(event.eventTime?.seconds) * 1000 + Math.floor((event.eventTime?.nanos ?? 0) / 1e6),
      values,
      activity: local
        ? { type: local.activity_type, input: undefined }
        : scheduled.get(String(completed?.scheduledEventId ?? event.eventId)),
    });
  }
  return entries;
}
