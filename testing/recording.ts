// The file of a recorded conversation, and how a request is compared with it.
import { readFileSync } from 'node:fs';
import { callsIn } from '../contracts/conversation';
import type { ModelSpec, Reply } from '../contracts/model';
import { outcomeText } from '../contracts/outcome';
import { clip, fingerprint, messageOf } from '../contracts/text';
import type { Model } from '../index';

type Request = Parameters<Model['reply']>[0];
/** One thing that the model was shown: what it is, and its text. */
export type Entry = [string, string];

interface Exchange {
  /** The earlier exchange whose request this one extends, so that the file grows with the conversation. */
  after?: number;
  sent: Entry[];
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
export function entriesOf({ instructions, tools, messages }: Request, hide: Hide): Entry[] {
  const calls = messages.flatMap((message) => (message.role === 'assistant' ? callsIn(message.content) : []));
  const toolOf = new Map(calls.map(({ id, name }) => [id, name]));
  // Values are masked before JSON escapes them, and the text after it, for a pattern that spans a key and its value.
  const said = messages.flatMap((message): Entry[] => {
    if (message.role === 'assistant') return [];
    const images = (message.images ?? []).map(({ data }): Entry => ['an image', fingerprint(data)]);
    if (message.role === 'user') return [['a message', message.text], ...images];
    return [[`the outcome of ${toolOf.get(message.call)} (${message.call})`, outcomeText(hide(message))], ...images];
  });
  const offered = tools.map(
    ({ name, description, inputSchema, deferred }): Entry => [
      `the tool ${name}`,
      JSON.stringify(hide({ description, inputSchema, deferred })),
    ],
  );
  return hide([['the instructions', instructions], ...offered, ...said]);
}

export function sharedLength<Item>(a: ArrayLike<Item>, b: ArrayLike<Item>): number {
  let length = 0;
  while (length < a.length && length < b.length && String(a[length]) === String(b[length])) length++;
  return length;
}

/** Names the first difference from the nearest recorded request, and shows the text around it. */
export function describeDeparture(recorded: Entry[][], sent: Entry[]): string {
  const [nearest = []] = recorded.toSorted(
    (a, b) => sharedLength(b, sent) - sharedLength(a, sent) || b.length - a.length,
  );
  const at = sharedLength(nearest, sent);
  const [was, now] = [nearest[at], sent[at]];
  const from = was?.[0] === now?.[0] ? Math.max(0, sharedLength(was?.[1] ?? '', now?.[1] ?? '') - 60) : 0;
  const show = (entry: Entry | undefined): string =>
    entry ? `${entry[0]}: ${from ? '…' : ''}${clip(entry[1].slice(from), 240)}` : 'nothing more';
  return `at ${(now ?? was)?.[0]}.\n  recorded: ${show(was)}\n  now:      ${show(now)}`;
}
