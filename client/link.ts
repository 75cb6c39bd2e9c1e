import { Connection, isGrpcServiceError, Client as TemporalClient, WorkflowNotFoundError } from '@temporalio/client';
import type { PayloadCodec } from '@temporalio/common';
import { DEFAULT_TASK_QUEUE } from '../contracts/names';
import type { Queries } from '../contracts/queries';
import { refuseUnknownSettings } from '../contracts/settings';
import { messageOf } from '../contracts/text';
import { type ConnectionOptions, resolveConnection, unreachable } from '../temporal/connection';
import { dataConverterFor, encryptionFromEnv } from '../temporal/encryption';
import { GRPC, stoppableRetries } from './retries';

export interface ClientOptions extends ConnectionOptions {
  /** Where new runs go. Default `perdure`. */
  taskQueue?: string;
  /** The workers' codec. Default: the keys in PERDURE_ENCRYPTION_KEYS, if it is set. */
  encryption?: PayloadCodec;
}

/** What went wrong, for a program to act on. */
export type ClientErrorCode =
  | 'RUN_NOT_FOUND'
  | 'NO_WORKER'
  | 'DECISION_REFUSED'
  | 'DECISION_UNCONFIRMED'
  | 'FORK_REFUSED'
  | 'RAISE_REFUSED'
  | 'SUB_AGENT_ENDED';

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

const QUERY_TIMEOUT_MS = 30_000;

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
  private constructor(
    readonly temporal: TemporalClient,
    readonly taskQueue: string,
    readonly codec: PayloadCodec | undefined,
  ) {}

  static async open(options: ClientOptions): Promise<Link> {
    refuseUnknownSettings(
      options,
      ['address', 'namespace', 'tls', 'apiKey', 'taskQueue', 'encryption'],
      'createClient',
    );
    const { taskQueue = DEFAULT_TASK_QUEUE, encryption = encryptionFromEnv() } = options;
    const { namespace, ...settings } = resolveConnection(options);
    const interceptors = [stoppableRetries];
    const connection = await Connection.connect({ ...settings, interceptors, connectTimeout: 5000 }).catch(
      (error: unknown) => {
        throw unreachable(settings.address, messageOf(error));
      },
    );
    const dataConverter = dataConverterFor(encryption);
    return new Link(new TemporalClient({ connection, namespace, dataConverter }), taskQueue, encryption);
  }

  /** Does `request`, and words a missing run plainly. */
  async about<Result>(id: string, request: () => Promise<Result>): Promise<Result> {
    try {
      return await request();
    } catch (error) {
      throw error instanceof WorkflowNotFoundError ? runNotFound(id) : error;
    }
  }

  /** Does a request that only a worker can answer. */
  async ofWorker<Result>(id: string, request: () => Promise<Result>): Promise<Result> {
    try {
      return await this.about(id, () => this.temporal.withDeadline(Date.now() + QUERY_TIMEOUT_MS, request));
    } catch (error) {
      const code = grpcCode(error);
      if (code !== GRPC.deadlineExceeded && code !== GRPC.failedPrecondition && code !== GRPC.cancelled) throw error;
      throw new ClientError(
        'NO_WORKER',
        `No worker answered for run ${id}. Start one on its task queue with: perdure worker`,
      );
    }
  }

  query<Name extends keyof Queries>(
    { id, execution }: { id: string; execution?: string },
    name: Name,
    argument?: Parameters<Queries[Name]>[0],
  ): Promise<ReturnType<Queries[Name]>> {
    return this.ofWorker(id, () => this.temporal.workflow.getHandle(id, execution).query(name, argument));
  }
}
