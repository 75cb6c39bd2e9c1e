import type { ModelSpec, Reply } from '../contracts/wire/model';
import { asError, asReply, readFailure } from './failure';
import { isModelError, type Model, type ReplyOptions } from './model';
import { labelOf } from './options';
import { type ConcededRequest, Concessions } from './quirks/concessions';
import { afterOpenedThinking } from './quirks/markup';
import { type RawReply, toReply } from './reply';

/** One API: how a request is written, sent and read. */
export interface Transport<Body> {
  /** Where the API key comes from, for an error's remedy. */
  key: string;
  /** The SDK client once there is one, whose credentials are kept out of messages. */
  client?(): object | undefined;
  render(request: ConcededRequest): Body;
  send(body: Body, request: ConcededRequest, options: ReplyOptions): Promise<RawReply>;
}

/** Refusals of one request after which no more is conceded. */
const MOST_CONCESSIONS = 20;

/** Adds to an API what all have in common: concessions to the server, the meaning of failures, and a checked reply. */
export function createModel<Body>(spec: ModelSpec, transport: Transport<Body>): Model {
  // By id, since open runs may be pinned to other models of this server.
  const learned = new Map<string, Concessions>();
  return {
    spec,
    takesDocuments: true,
    async reply(wanted, { signal, onText, ...watchers }): Promise<Reply> {
      const concessions = learned.get(wanted.spec.id) ?? new Concessions();
      learned.set(wanted.spec.id, concessions);
      const showText = (soFar: string): void => {
        const shown = afterOpenedThinking(soFar);
        if (shown) onText?.(shown);
      };
      for (let refusals = 0; ; refusals++) {
        const request = concessions.apply(wanted);
        const body = transport.render(request);
        try {
          return toReply(await transport.send(body, request, { signal, ...watchers, onText: showText }), request.tools);
        } catch (thrown) {
          signal.throwIfAborted();
          if (isModelError(thrown)) throw thrown;
          const failure = readFailure(thrown, transport.client?.());
          const reply = asReply(failure);
          if (reply) return reply;
          if (refusals === MOST_CONCESSIONS || !concessions.learn(failure, request, body))
            throw asError(failure, labelOf(request.spec), transport.key);
        }
      }
    },
  };
}
