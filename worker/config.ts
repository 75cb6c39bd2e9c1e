import type { PayloadCodec } from '@temporalio/common';
import type { BlobStore } from '../activities/blob-store';
import type { Agent } from '../agents/agent';
import type { Approval } from '../contracts/run';

export interface TracingOptions {
  /** Any OpenTelemetry span exporter, such as `new OTLPTraceExporter()`. */
  exporter: {
    export(spans: unknown[], done: (result: { code: number; error?: Error }) => void): void;
    forceFlush?(): Promise<void>;
  };
  /** Puts instructions, messages, arguments, results and error texts in spans, unencrypted. Default false. */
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
  /** Exports one OpenTelemetry trace for each run. */
  tracing?: TracingOptions;
  /** Called on a worker when a call starts to wait for a person. It is retried if it throws, so it may repeat. */
  onApproval?(approval: Approval): unknown;
}
