import { extendHash, type PromptRef } from '../contracts/activities';
import type { Message, UserMessage } from '../contracts/conversation';

/** New messages up to this size go to the model activity as its argument. A worker queries for larger ones. */
const FRESH_BYTES = 32 * 1024;

/** The live context. It only grows, until compaction replaces it whole. */
export class Conversation {
  messages: Message[] = [];
  /** Its size as the model is sent it, stored images included. */
  bytes = 0;
  private hash = '';
  /** How many messages the worker that made the last reply holds, and the size of those after them. */
  private known = 0;
  private unknownBytes = 0;

  append(message: Message): void {
    const json = JSON.stringify(message);
    const size = new TextEncoder().encode(json).length;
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
    Object.assign(this, new Conversation());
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

  /** The first message, which compaction always keeps. */
  get task(): UserMessage {
    return this.messages[0] as UserMessage;
  }
}

export function storedImageBytes(message: Message): number {
  const images = (message.role !== 'assistant' && message.images) || [];
  return images.reduce((sum, image) => sum + ('bytes' in image ? image.bytes : 0), 0);
}
