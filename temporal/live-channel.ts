import { EventEmitter } from 'node:events';
import type { PayloadCodec } from '@temporalio/common';
import { LRUCache } from 'lru-cache';
import type { LiveMessage } from '../contracts/wire/live';
import { seal, unseal } from './blobs';
import { redisChannel } from './redis-channel';

/** Carries live text from workers to watchers, beside Temporal. Make one with `redisChannel`. */
export interface LiveChannel {
  connect(): LiveConnection;
}

/** Nothing here throws or waits: a message that cannot be sent is lost, which costs only liveliness. */
export interface LiveConnection {
  /** With `keep`, later subscribers get the message too. Without, what was kept is dropped. */
  publish(topic: string, message: string, keep: boolean): void;
  /** Gives what was kept, and then each new message, perhaps twice. It returns the function that unsubscribes. */
  subscribe(topic: string, listener: (message: string) => void): () => void;
  close(): void;
}

const SHARED = Symbol.for('perdure.liveChannel');

/** For a worker and a client in one process. It is global, since a config loader can load this module twice. */
function memoryChannel(): LiveConnection {
  const kept = new LRUCache<string, { messages: string[]; size: number }>({
    maxSize: 32 * 2 ** 20,
    sizeCalculation: ({ size }) => size,
  });
  const topics = new EventEmitter().setMaxListeners(0);
  return {
    publish(topic, message, keep) {
      const { messages = [], size = 0 } = kept.get(topic) ?? {};
      if (keep && messages.push(message)) kept.set(topic, { messages, size: size + message.length });
      else kept.delete(topic);
      topics.emit(topic, message);
    },
    subscribe(topic, listener) {
      for (const message of kept.get(topic)?.messages ?? []) listener(message);
      topics.on(topic, listener);
      return () => void topics.off(topic, listener);
    },
    close() {},
  };
}

/** A process's use of the side channel. Each execution has a topic, and its messages are sealed as its payloads are. */
export class Live {
  private readonly connection: LiveConnection;
  private sending: Promise<unknown> = Promise.resolve();

  constructor(
    given: LiveChannel | undefined,
    private readonly codec: PayloadCodec | undefined,
  ) {
    const url = process.env.PERDURE_REDIS_URL;
    const channel = given ?? (url ? redisChannel(url) : undefined);
    const shared = globalThis as { [SHARED]?: LiveConnection };
    if (!channel) shared[SHARED] ??= memoryChannel();
    this.connection = channel?.connect() ?? (shared[SHARED] as LiveConnection);
  }

  publish(execution: string, message: LiveMessage): void {
    const json = JSON.stringify(message);
    const send = (text: string): void =>
      this.connection.publish(`perdure:live:${execution}`, text, 'deltas' in message);
    const { codec } = this;
    if (!codec) send(json);
    else
      this.sending = this.sending
        .then(async () => send(Buffer.from(await seal(codec, Buffer.from(json))).toString('base64')))
        .catch(() => undefined);
  }

  subscribe(execution: string, listener: (message: LiveMessage) => void): () => void {
    const { codec } = this;
    const read = async (text: string): Promise<LiveMessage> =>
      JSON.parse(codec ? Buffer.from(await unseal(codec, Buffer.from(text, 'base64'))).toString() : text);
    let reading: Promise<unknown> = Promise.resolve();
    return this.connection.subscribe(`perdure:live:${execution}`, (text) => {
      reading = reading.then(async () => listener(await read(text))).catch(() => undefined);
    });
  }

  close(): void {
    this.connection.close();
  }
}
