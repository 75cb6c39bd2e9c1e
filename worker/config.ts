import type { PayloadCodec } from '@temporalio/common';
import { z } from 'zod';
import type { ErrorContext } from '../activities/runtime/deployment';
import type { Agent } from '../agents/agent';
import type { JsonObject } from '../contracts/rules/json';
import type { Approval } from '../contracts/wire/run';
import type { OpenWait } from '../contracts/wire/wait';
import type { BlobStore } from '../temporal/blob-store';
import type { LiveChannel } from '../temporal/live-channel';
import { type Fields, func, having, settings } from '../util/option-schemas';

/**
 * Spans leave every half second, and at shutdown, which waits up to 5 s for them. A killed worker loses those that are
 * open or unsent. A collector that fails costs spans and a warning a minute, and never a run.
 */
export interface TracingOptions {
  /** Any OpenTelemetry span exporter, such as `new OTLPTraceExporter()`. */
  exporter: {
    export(spans: unknown[], done: (result: { code: number; error?: Error }) => void): void;
    forceFlush?(): Promise<void>;
  };
  /**
   * Puts instructions, messages, arguments, results and errors in spans, unencrypted and clipped at 8,000 characters.
   * Default false.
   */
  content?: boolean;
  /** Default: OTEL_SERVICE_NAME, or else `perdure`. */
  serviceName?: string;
}

/** What a `perdure.config.ts` exports as its default. */
export interface Config {
  /** Sub-agents that were given to `agentTool` need not be listed. */
  agents: readonly Agent[];
  /** Where large results go. Default: the folder `.perdure/blobs`. */
  blobs?: BlobStore;
  /** Encrypts payloads and blobs. Default: the keys in PERDURE_ENCRYPTION_KEYS, if it is set. */
  encryption?: PayloadCodec;
  /** Carries live text to watchers. Default: Redis if PERDURE_REDIS_URL is set, and otherwise memory, within one process. */
  live?: LiveChannel;
  /** Exports one OpenTelemetry trace for each run. */
  tracing?: TracingOptions;
  /** Called on a worker when a call starts to wait for a person. It is retried up to 20 times, so it may repeat. */
  onApproval?(approval: Approval): unknown;
  /** The same for a wait of any kind: an approval, a question, an event or a sleep. */
  onWait?(wait: OpenWait, run: { context: JsonObject }): unknown;
  /** Called on a worker with whatever a tool's own code throws, a `ToolError` too. It is not awaited or retried. */
  onError?(error: unknown, where: ErrorContext): unknown;
}

const blobStore = having<BlobStore>('put', 'a store, such as folderStore(path) or s3Store({ ... })');
const codec = having<PayloadCodec>('encode', 'a codec, such as encryption({ keyId, keys })');

export const CONFIG = settings({
  agents: z.array(z.custom<Agent>((agent) => Object(agent).plan, 'must be a result of defineAgent()')),
  blobs: blobStore.optional(),
  encryption: codec.optional(),
  live: having<LiveChannel>('connect', 'a channel, such as redisChannel(url)').optional(),
  tracing: settings({
    exporter: having<TracingOptions['exporter']>(
      'export',
      'an OpenTelemetry span exporter, such as new OTLPTraceExporter()',
    ),
    content: z.boolean().optional(),
    serviceName: z.string().optional(),
  } satisfies Fields<TracingOptions>).optional(),
  onApproval: func().optional(),
  onWait: func().optional(),
  onError: func().optional(),
} satisfies Fields<Config>);
