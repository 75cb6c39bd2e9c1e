import { setTimeout as sleep } from 'node:timers/promises';
import {
  Connection,
  isGrpcServiceError,
  QueryNotRegisteredError,
  Client as TemporalClient,
  WorkflowNotFoundError,
} from '@temporalio/client';
import type { PayloadCodec } from '@temporalio/common';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../contracts/rules/text';
import { DEFAULT_TASK_QUEUE } from '../contracts/wire/names';
import type { Queries } from '../contracts/wire/queries';
import type { BlobStore } from '../temporal/blob-store';
import { Blobs } from '../temporal/blobs';
import { type ConnectionOptions, resolveConnection, unreachable } from '../temporal/connection';
import { dataConverterFor, encryptionFromEnv } from '../temporal/encryption';
import { withProjectServer } from '../temporal/find-server';
import { Live, type LiveChannel } from '../temporal/live-channel';
import { RegisteredAttributes } from '../temporal/search-attributes';
import { refuseUnknownSettings } from '../util/options';
import type { ClosedExecution } from './closed-execution';
import type { Feed } from './feed';
import { GRPC, stoppableRetries } from './retries';

/** The options of `createClient`. */
export interface ClientOptions extends ConnectionOptions {
  /** Where new runs go. Default `perdure`. */
  taskQueue?: string;
  /** The workers' codec. Default: the keys in PERDURE_ENCRYPTION_KEYS, if it is set. */
  encryption?: PayloadCodec;
  /** The workers' blob store. Without it, a worker stores large attachments and erases a deleted run's blobs. */
  blobs?: BlobStore;
  /** The workers' side channel for live text. Default: Redis if PERDURE_REDIS_URL is set, and otherwise memory. */
  live?: LiveChannel;
}

/** What went wrong, for a program to act on. */
export type ClientErrorCode =
  /** There is no such run in the namespace, or retention has deleted it. */
  | 'RUN_NOT_FOUND'
  /** No worker answered within 30 s. A decision was not sent. */
  | 'NO_WORKER'
  /** The call was decided, cancelled or past its deadline; or the edited arguments are invalid, and it still waits. */
  | 'DECISION_REFUSED'
  /** The decision was sent and may still apply. Look whether the call still waits. */
  | 'DECISION_UNCONFIRMED'
  /** The answer is not one of the choices, or the question is no longer open. */
  | 'ANSWER_REFUSED'
  /** The value does not fit the tool's `output` or a limit, or the run has ended. */
  | 'DELIVERY_REFUSED'
  /** The run is open and `cancel` was not given, or it is a sub-agent. */
  | 'DELETE_REFUSED'
  /** The turn was compacted into a summary, its calls are still open, or the run is a sub-agent. */
  | 'FORK_REFUSED'
  /** Something other than a limit stopped the run. Use `send`, which takes `limits` too. */
  | 'RAISE_REFUSED'
  /** The run has no such unknown outcome. It may have been settled already. */
  | 'RECONCILE_REFUSED'
  /** The run holds too many messages that the model has not answered. */
  | 'INBOX_FULL'
  /** The run is a sub-agent that has ended. Send the message to its root. */
  | 'SUB_AGENT_ENDED';

/** A request that was refused or not answered. Its `code` says why. */
export class ClientError extends Error {
  override readonly name = 'ClientError';

  constructor(
    readonly code: ClientErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function hasCode(error: unknown, code: ClientErrorCode): boolean {
  return error instanceof ClientError && error.code === code;
}

export function ifDeleted(error: unknown): undefined {
  if (hasCode(error, 'RUN_NOT_FOUND')) return undefined;
  throw error;
}

const QUERY_TIMEOUT_MS = 30_000;
const ACTIVITY_QUEUE = 2;
/** A live worker polls at least once a minute, and the server remembers it for five. */
const POLL_AGE_MS = 75_000;

export function grpcCode(error: unknown): number | undefined {
  const { cause } = Object(error) as Error;
  return isGrpcServiceError(error) ? error.code : isGrpcServiceError(cause) ? cause.code : undefined;
}

export function runNotFound(id: string): ClientError {
  return new ClientError(
    'RUN_NOT_FOUND',
    `There is no run ${id}. Check the id and the namespace; an ended run is kept only for the namespace's retention.`,
  );
}

/** A connection to Temporal, with what every request needs. */
export class Link {
  private readonly queues = new Map<string, Promise<unknown>>();

  readonly feeds = new Map<string, Feed>();
  /** By execution. */
  readonly closed = new LRUCache<string, Promise<ClosedExecution>>({ max: 20, ttl: 5000, ttlAutopurge: true });
  readonly attributes = new RegisteredAttributes();

  private constructor(
    readonly temporal: TemporalClient,
    readonly taskQueue: string,
    readonly codec: PayloadCodec | undefined,
    readonly blobs: Blobs | undefined,
    readonly live: Live,
  ) {}

  static async open(options: ClientOptions): Promise<Link> {
    refuseUnknownSettings(
      options,
      ['address', 'namespace', 'tls', 'apiKey', 'taskQueue', 'encryption', 'blobs', 'live'],
      'createClient',
    );
    const { taskQueue = DEFAULT_TASK_QUEUE, encryption = encryptionFromEnv() } = options;
    const { namespace, ...settings } = resolveConnection(await withProjectServer(options));
    const interceptors = [stoppableRetries];
    // A page of a large history is over gRPC's default of 4 MiB.
    const channelArgs = { 'grpc.max_receive_message_length': 128 * 2 ** 20 };
    const connection = await Connection.connect({ ...settings, interceptors, channelArgs, connectTimeout: 5000 }).catch(
      (error: unknown) => {
        throw unreachable(settings.address, messageOf(error));
      },
    );
    const dataConverter = dataConverterFor(encryption);
    const blobs = options.blobs && new Blobs(options.blobs, namespace, encryption);
    return new Link(
      new TemporalClient({ connection, namespace, dataConverter }),
      taskQueue,
      encryption,
      blobs,
      new Live(options.live, encryption),
    );
  }

  /** Whether a worker has polled a task queue lately. One that was killed still counts for about a minute. */
  async hasWorker(taskQueue: string): Promise<boolean> {
    const { workflowService, options } = this.temporal;
    const request = { namespace: options.namespace, taskQueue: { name: taskQueue }, taskQueueType: ACTIVITY_QUEUE };
    const { pollers } = await workflowService.describeTaskQueue(request);
    return pollers.some(({ lastAccessTime }) => Date.now() - Number(lastAccessTime?.seconds) * 1000 < POLL_AGE_MS);
  }

  /** Does `request` after every earlier one for the same run. */
  inTurn<Result>(id: string, request: () => Promise<Result>): Promise<Result> {
    const done = (this.queues.get(id) ?? Promise.resolve()).then(request);
    const last: Promise<unknown> = done
      .catch(() => {})
      .then(() => this.queues.get(id) === last && this.queues.delete(id));
    this.queues.set(id, last);
    return done;
  }

  /** Does `request`, and words a missing run plainly. */
  async about<Result>(id: string, request: () => Promise<Result>): Promise<Result> {
    try {
      return await request();
    } catch (error) {
      // The SDK passes the server's own error on when it reads a history.
      const isMissing =
        error instanceof WorkflowNotFoundError || (isGrpcServiceError(error) && error.code === GRPC.notFound);
      throw isMissing ? runNotFound(id) : error;
    }
  }

  /** Does a request that only a worker can answer. */
  async ofWorker<Result>(id: string, request: () => Promise<Result>, ms = QUERY_TIMEOUT_MS): Promise<Result> {
    try {
      return await this.about(id, () => this.temporal.withDeadline(Date.now() + ms, request));
    } catch (error) {
      const code = grpcCode(error);
      if (code !== GRPC.deadlineExceeded && code !== GRPC.failedPrecondition && code !== GRPC.cancelled) throw error;
      throw new ClientError(
        'NO_WORKER',
        `No worker answered for run ${id}. Start one on its task queue with: perdure worker`,
      );
    }
  }

  /** During an upgrade a query can reach a worker that is too old to replay the run, so a failed one is sent again. */
  async query<Name extends keyof Queries>(
    { id, execution }: { id: string; execution?: string },
    name: Name,
    argument?: Parameters<Queries[Name]>[0],
  ): Promise<ReturnType<Queries[Name]>> {
    const ask = () =>
      this.temporal.workflow.getHandle(id, execution).query<ReturnType<Queries[Name]>, [unknown]>(name, argument);
    for (const until = Date.now() + QUERY_TIMEOUT_MS; ; await sleep(100)) {
      try {
        return await this.ofWorker(id, ask);
      } catch (error) {
        if (!(error instanceof QueryNotRegisteredError) || Date.now() > until) throw error;
      }
    }
  }
}
