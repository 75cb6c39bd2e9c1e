// What `perdure dev` and the process that holds the user's code tell each other.
import type { ServerFlags } from '../options';
import type { Stamps } from './watch';

export interface DevFlags extends ServerFlags {
  port?: number;
  uiPort?: number;
  consolePort?: number;
}

/** What the first process settles and the later ones keep, so that printed links go on working. */
export interface Settled {
  token: string;
  consolePort?: number;
  codecToken: string;
  codecPort?: number;
}

export type ToChild =
  | { type: 'load'; flags: DevFlags }
  /** The process before has let go of its ports. */
  | { type: 'serve'; settled: Settled }
  | { type: 'stop' };

export type FromChild =
  | { type: 'read'; files: Stamps }
  | { type: 'loaded' }
  | { type: 'serving'; settled: Settled; address: string; ui?: string; link: string; agents: string[] }
  | { type: 'released' }
  | { type: 'failed'; message: string };

/** Resolves to the next message of a type. */
export function nextMessage<Message extends { type: string }, Type extends Message['type']>(
  source: NodeJS.EventEmitter,
  type: Type,
): Promise<Extract<Message, { type: Type }>> {
  return new Promise((resolve) =>
    source.on('message', (message: Message) => {
      if (message.type === type) resolve(message as Extract<Message, { type: Type }>);
    }),
  );
}
