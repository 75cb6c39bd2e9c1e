// Both halves of a record's references: which values a workflow may leave out, and where a reader finds them again.
import { type Block, type Call, type Message, textOf } from '../wire/conversation';
import type { RecordedEvent } from '../wire/run';
import { isJsonObject } from './json';
import { clip, fingerprint } from './text';

/** What an event shows of a call's arguments and of its outcome. */
export const PREVIEW_CHARS = 500;
/** Below this size a value is kept, which covers the few results that the workflow itself writes. */
const SHORTEST = 600;
const HOLDERS = new Set(['content', 'result', 'output', 'images', 'files', 'text', 'task', 'unread']);
const DEPTH = 7;

export const previewOf = ({ input, malformed }: Call): string =>
  clip(malformed?.raw ?? JSON.stringify(input), PREVIEW_CHARS);

/** A reply without what was bound to an earlier plan's instructions and tools. */
export function withoutNativeBlocks(content: readonly Block[]): Block[] {
  return content.flatMap((block): Block[] => {
    if (block.type === 'native') return [];
    // Gemini refuses a call of its own that has lost its signature.
    return [block.type === 'text' ? { type: 'text', text: block.text } : block];
  });
}

function referTo(item: object, fields: string[], shortest: number): object {
  return Object.fromEntries(
    Object.entries(item).map(([name, value]) => {
      const json = (fields.includes(name) && JSON.stringify(value)) || '';
      return json.length >= shortest ? [`#${name}`, fingerprint(json)] : [name, value];
    }),
  );
}

export function shortenMessage(message: Message): object {
  return message.role === 'user' && message.note
    ? referTo(message, ['images'], SHORTEST)
    : referTo(message, [...HOLDERS], SHORTEST);
}

export function shortenEvent(event: RecordedEvent): object {
  if (event.type === 'reply') return referTo(event, ['text'], 40);
  if (event.type === 'call') return referTo(event, ['input'], 40);
  const isResult = (event.type === 'outcome' || event.type === 'finished') && !event.error;
  return isResult && event.text.endsWith('…') && !/^\{"\w+_arguments"/.test(event.text)
    ? referTo(event, ['text'], PREVIEW_CHARS)
    : event;
}

/** Finds the values that a record refers to, among the payloads of its history. */
export class Referents {
  private readonly values = new Map<string, unknown>();

  add(value: unknown, name = '', depth = DEPTH): void {
    if (HOLDERS.has(name) || (!name && typeof value === 'string')) this.keep(name, value);
    if (typeof value !== 'object' || !value || !depth || name === 'result') return;
    if ((value as Block).type === 'call') this.put(previewOf(value as Call));
    for (const [key, item] of Object.entries(value)) this.add(item, key, depth - 1);
  }

  /** `undefined` when history lacks a value. */
  restore<Item>(items: object[]): Item[] | undefined {
    const whole = items.map((item) =>
      Object.entries(item).map(([name, value]) =>
        name[0] === '#' ? [name.slice(1), this.values.get(value)] : [name, value],
      ),
    );
    if (whole.some((fields) => fields.some(([, value]) => value === undefined))) return undefined;
    return whole.map((fields) => Object.fromEntries(fields) as Item);
  }

  private keep(name: string, value: unknown): void {
    this.put(value);
    if (name === 'content' && Array.isArray(value)) {
      const blocks = value.filter((block) => isJsonObject(block)) as unknown as Block[];
      this.put(textOf(blocks), withoutNativeBlocks(blocks));
      return;
    }
    this.put(clip(typeof value === 'string' ? value : (JSON.stringify(value) ?? ''), PREVIEW_CHARS));
    if (typeof value !== 'string') return;
    // As the answer to a question, and as a reply from before the run.
    this.put({ answer: value }, clip(JSON.stringify({ answer: value }), PREVIEW_CHARS), [
      { type: 'text', text: value },
    ]);
  }

  private put(...values: unknown[]): void {
    for (const value of values) this.values.set(fingerprint(JSON.stringify(value) ?? ''), value);
  }
}
