import type { Redis } from 'ioredis';
import { loadPeer } from '../util/load-peer';
import type { LiveChannel, LiveConnection } from './live-channel';

/** How long a reply's text stays for late watchers, should its worker die before it says that it is done. */
const KEPT_SECONDS = 600;
/** Past this many unanswered commands, Redis counts as stalled and messages are dropped. */
const IN_FLIGHT = 5000;

/** A side channel on Redis or Valkey, for workers and watchers in different processes. It needs the package `ioredis`. */
export function redisChannel(url: string): LiveChannel {
  const ioredis = loadPeer<typeof import('ioredis')>('ioredis', 'redisChannel');
  // The URL may hold a password, so it is not quoted.
  if (!/^rediss?:\/\//.test(url) || !URL.canParse(url))
    throw new Error('redisChannel needs a URL such as redis://127.0.0.1:6379.');
  return {
    connect: () =>
      connect(
        () =>
          new ioredis.Redis(url, {
            enableOfflineQueue: false,
            autoResubscribe: false,
            autoResendUnfulfilledCommands: false,
            maxRetriesPerRequest: 0,
          }),
      ),
  };
}

function connect(create: () => Redis): LiveConnection {
  const ignore = (): void => undefined;
  const listeners = new Map<string, Set<(message: string) => void>>();
  const tell = (topic: string, message: string): void => {
    for (const listener of listeners.get(topic) ?? []) listener(message);
  };
  // In this order, so that no message falls between the two.
  const join = async (topic: string): Promise<void> => {
    await subscriber?.subscribe(topic);
    for (const message of await commands.lrange(topic, 0, -1)) tell(topic, message);
  };
  const joinAll = (): void => {
    for (const topic of listeners.keys()) join(topic).catch(ignore);
  };
  const commands = create().on('error', ignore).on('ready', joinAll);
  let subscriber: Redis | undefined;
  let inFlight = 0;
  return {
    publish(topic, message, keep) {
      if (commands.status !== 'ready' || inFlight >= IN_FLIGHT) return;
      inFlight++;
      const batch = keep
        ? commands.pipeline().rpush(topic, message).expire(topic, KEPT_SECONDS)
        : commands.pipeline().del(topic);
      batch
        .publish(topic, message)
        .exec()
        .finally(() => inFlight--)
        .catch(ignore);
    },
    subscribe(topic, listener) {
      subscriber ??= create().on('error', ignore).on('ready', joinAll).on('message', tell);
      listeners.set(topic, (listeners.get(topic) ?? new Set()).add(listener));
      join(topic).catch(ignore);
      return () => {
        listeners.get(topic)?.delete(listener);
        if (listeners.get(topic)?.size) return;
        listeners.delete(topic);
        subscriber?.unsubscribe(topic).catch(ignore);
      };
    },
    close() {
      commands.disconnect();
      subscriber?.disconnect();
    },
  };
}
