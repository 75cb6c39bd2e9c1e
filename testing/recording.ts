// The file of a recorded conversation, and how a request is compared with it.

import { readFileSync } from 'node:fs';
import { clip, fingerprint, messageOf } from '../contracts/rules/text';
import { callsIn } from '../contracts/wire/conversation';
import type { ModelSpec, Reply } from '../contracts/wire/model';
import { outcomeText } from '../contracts/wire/outcome';
import type { Model } from '../index';
import { isDocument, mediaOf } from '../util/without-media';

type RecordedRequest = Parameters<Model['reply']>[0];
/** One thing that the model was shown: what it is, and its text. */
export type RecordedEntry = [string, string];

interface Exchange {
  /** The earlier exchange whose request this one extends, so that the file grows with the conversation. */
  after?: number;
  sent: RecordedEntry[];
  reply: Reply;
}

export interface Recording {
  format: typeof FORMAT;
  version: typeof VERSION;
  model: Omit<ModelSpec, 'settings'>;
  exchanges: Exchange[];
}

export const FORMAT = 'perdure-recording';
export const VERSION = 1;
export const RECORD_AGAIN = 'record it with recordedModel(file, { record: model })';

export type Hide = <Value>(value: Value) => Value;

export function readRecording(file: string): Recording {
  let recording: Partial<Recording> | null;
  try {
    recording = JSON.parse(readFileSync(file, 'utf8'));
  } catch (error) {
    throw new Error(`Cannot read the recording ${file} (${messageOf(error)}). To make it, ${RECORD_AGAIN}.`);
  }
  if (recording?.format !== FORMAT) throw new Error(`${file} is not a recording. To make one, ${RECORD_AGAIN}.`);
  if (recording.version === VERSION) return recording as Recording;
  throw new Error(
    `${file} has version ${recording.version}, and this Perdure reads ${VERSION}. Upgrade, or ${RECORD_AGAIN}.`,
  );
}

/** The model's own replies are left out, since they come from the recording. */
export function entriesOf({ instructions, tools, messages }: RecordedRequest, hide: Hide): RecordedEntry[] {
  const calls = messages.flatMap((message) => (message.role === 'assistant' ? callsIn(message.content) : []));
  const toolOf = new Map(calls.map(({ id, name }) => [id, name]));
  // Values are masked before JSON escapes them, and the text after it, for a pattern that spans a key and its value.
  const said = messages.flatMap((message): RecordedEntry[] => {
    if (message.role === 'assistant') return [];
    const images = mediaOf(message).map(
      (each): RecordedEntry => [isDocument(each) ? 'a PDF' : 'an image', fingerprint(each.data)],
    );
    if (message.role === 'user') return [['a message', message.text], ...images];
    return [[`the outcome of ${toolOf.get(message.call)} (${message.call})`, outcomeText(hide(message))], ...images];
  });
  const offered = tools.map(
    ({ name, description, inputSchema, deferred }): RecordedEntry => [
      `the tool ${name}`,
      JSON.stringify(hide({ description, inputSchema, deferred })),
    ],
  );
  return hide([['the instructions', instructions], ...offered, ...said]);
}

/** Words of Perdure's own that have changed since the first release, as JSON text. */
const REWORDED = [
  [
    String.raw`Example: {\"code\": \"import statistics\\nprint(statistics.median([3, 1, 4]))\"}`,
    'An example of code: import statistics; print(statistics.median([3, 1, 4]))',
  ],
] as const;

/** An entry without what differs between releases, so that an upgrade does not outdate a recording. */
export function comparable([what, text]: RecordedEntry): RecordedEntry {
  if (what.startsWith('the tool '))
    return [what, REWORDED.reduce((now, [old, fresh]) => now.replace(old, fresh), text)];
  if (!text.startsWith('{"error":')) return [what, text];
  try {
    // The hint comes from the tool's schema, which is compared anyway.
    return [what, JSON.stringify({ ...JSON.parse(text), schema_hint: undefined })];
  } catch {
    // A mask can break the JSON.
    return [what, text];
  }
}

export function sharedLength<Item>(a: ArrayLike<Item>, b: ArrayLike<Item>): number {
  let length = 0;
  while (length < a.length && length < b.length && String(a[length]) === String(b[length])) length++;
  return length;
}

/** Names the first difference from the nearest recorded request, and shows the text around it. */
export function describeDeparture(recorded: RecordedEntry[][], sent: RecordedEntry[]): string {
  const [nearest = []] = recorded.toSorted(
    (a, b) => sharedLength(b, sent) - sharedLength(a, sent) || b.length - a.length,
  );
  const at = sharedLength(nearest, sent);
  const [was, now] = [nearest[at], sent[at]];
  const from = was?.[0] === now?.[0] ? Math.max(0, sharedLength(was?.[1] ?? '', now?.[1] ?? '') - 60) : 0;
  const show = (entry: RecordedEntry | undefined): string =>
    entry ? `${entry[0]}: ${from ? '…' : ''}${clip(entry[1].slice(from), 240)}` : 'nothing more';
  return `at ${(now ?? was)?.[0]}.\n  recorded: ${show(was)}\n  now:      ${show(now)}`;
}
