import { extendHash, type PromptRef } from '../../contracts/wire/activities';
import type { Message, UserMessage } from '../../contracts/wire/conversation';
import type { ForkMode } from '../../contracts/wire/state';
import type { Part } from '../run/part';

/** New messages up to this size go to the model activity as its argument. A worker queries for larger ones. */
const FRESH_BYTES = 32 * 1024;

/** Stored conversations are searched for these words, so they cannot change. */
export const UNDONE = 'The run stopped, and these calls were then undone:';
const REPLACED = 'The task follows.';
const REDONE = 'The run went on after that, in turns that you do not see, and may have made them again.';

/** The live context. It only grows, until compaction replaces it whole. */
export class Conversation implements Part<'message'> {
  readonly key = 'message';
  messages: Message[] = [];
  /** Its size as the model is sent it, stored images included. */
  bytes = 0;
  /** How often this execution has replaced it. */
  replacements = 0;
  /** The number of messages from before the run. */
  taskIndex = 0;
  private hash = '';
  /** How many messages the worker that made the last reply holds, and the size of those after them. */
  private known = 0;
  private unknownBytes = 0;

  append(message: Message): void {
    const json = JSON.stringify(message);
    const size = new TextEncoder().encode(json).length;
    if (message.role === 'user' && message.task) this.taskIndex = this.messages.length;
    this.messages.push(message);
    this.hash = extendHash(this.hash, json);
    this.bytes += size + storedImageBytes(message);
    this.unknownBytes += size;
  }

  /** Adds words of Perdure's own. */
  note(text: string): void {
    this.append({ role: 'user', text, note: true });
  }

  replace(messages: readonly Message[]): void {
    Object.assign(this, new Conversation(), { replacements: this.replacements + 1 });
    for (const message of messages) this.append(message);
  }

  /** Notes that a worker holds every message so far. */
  markKnown(): void {
    this.known = this.messages.length;
    this.unknownBytes = 0;
  }

  ref(): Pick<PromptRef, 'position' | 'hash' | 'fresh'> {
    if (this.unknownBytes > FRESH_BYTES) return { position: this.messages.length, hash: this.hash };
    return { position: this.known, hash: this.hash, fresh: this.messages.slice(this.known) };
  }

  /** What people have said since the model last replied. */
  get unanswered(): UserMessage[] {
    const start = this.messages.findLastIndex((message) => message.role !== 'user' || message.note) + 1;
    return this.messages.slice(Math.max(this.taskIndex + 1, start)) as UserMessage[];
  }

  /** The message that began the run, which compaction always keeps. */
  get task(): UserMessage {
    return this.messages[this.taskIndex] as UserMessage;
  }

  /** The messages up to a turn's outcomes, without what a person said after them. */
  throughTurn(turn: number): Message[] {
    const next = this.messages.findIndex((message) => message.role === 'assistant' && message.turn > turn);
    const kept = this.messages.slice(0, next < 0 ? undefined : next);
    const end = kept.findLastIndex((message) => message.role !== 'user' || message.note);
    return kept.slice(0, Math.max(end, this.taskIndex) + 1);
  }

  load(message: Message): void {
    this.append(message);
  }

  save(): Message[] {
    return this.messages;
  }

  fork(turn: number, mode?: ForkMode): Message[] {
    const kept = this.throughTurn(turn);
    // The kept outcomes say that these calls took effect, which is no longer so.
    const lastReply = this.messages.findLastIndex((message) => message.role === 'assistant');
    const undone = this.messages.flatMap((message, index) => {
      if (index < kept.length || message.role !== 'user' || !message.note || !message.text.startsWith(UNDONE))
        return [];
      return index < lastReply ? { ...message, text: `${message.text} ${REDONE}` } : message;
    });
    if (mode === 'edit' && turn === 0)
      kept[this.taskIndex] = { ...this.task, text: REPLACED, note: true, files: undefined, id: undefined };
    const after = this.messages.slice(kept.length);
    const end = after.findIndex((message) => message.role !== 'user' || message.note);
    return [...kept, ...undone, ...(mode === 'regenerate' ? after.slice(0, end < 0 ? undefined : end) : [])];
  }
}

export function storedImageBytes(message: Message): number {
  const images = (message.role !== 'assistant' && message.images) || [];
  return images.reduce((sum, image) => sum + ('bytes' in image ? image.bytes : 0), 0);
}
