import { setTimeout as sleep } from 'node:timers/promises';
import type * as Api from '@opentelemetry/api';
import type * as Resources from '@opentelemetry/resources';
import type * as Sdk from '@opentelemetry/sdk-trace';
import type { OpenSpan, SpanStart, Tracer } from '../activities/telemetry/tracer';
import { messageOf } from '../contracts/rules/text';
import { loadPeer } from '../util/load-peer';
import type { TracingOptions } from './config';

const PEERS = '@opentelemetry/api@1 @opentelemetry/sdk-trace@2 @opentelemetry/resources@2';
/** Short, since a killed worker loses the spans that it still holds. */
const BATCH_MS = 500;
const FLUSH_MS = 5000;
const WARN_EVERY_MS = 60_000;

/**
 * A tracer with a provider of its own: a run's span takes an id that the workflow chose, which a shared provider
 * does not allow. Whatever goes wrong in it is a warning.
 */
export function openTracing(
  { exporter, content = false, serviceName = process.env.OTEL_SERVICE_NAME || 'perdure' }: TracingOptions,
  warn: (message: string) => void,
): { tracer: Tracer; close(): Promise<void> } {
  const api = loadPeer<typeof Api>('@opentelemetry/api', 'Tracing', PEERS);
  const sdk = loadPeer<typeof Sdk>('@opentelemetry/sdk-trace', 'Tracing', PEERS);
  const resources = loadPeer<typeof Resources>('@opentelemetry/resources', 'Tracing', PEERS);

  let warnedAt = 0;
  const lost = (cause: unknown): void => {
    if (Date.now() - warnedAt < WARN_EVERY_MS) return;
    warnedAt = Date.now();
    warn(`Spans were lost, and runs go on: ${messageOf(cause)}. Check the tracing exporter and its collector.`);
  };
  const random = new sdk.RandomIdGenerator();
  let starting: SpanStart | undefined;
  const provider = new sdk.TracerProvider({
    resource: resources.defaultResource().merge(resources.resourceFromAttributes({ 'service.name': serviceName })),
    idGenerator: {
      generateTraceId: () => starting?.parent.traceId ?? random.generateTraceId(),
      generateSpanId: () => starting?.spanId ?? random.generateSpanId(),
    },
    spanProcessors: [new sdk.BatchSpanProcessor({ exporter: guarded(exporter, lost), scheduledDelayMillis: BATCH_MS })],
  });
  const source = provider.getTracer('perdure');

  const tracer = (start: SpanStart): OpenSpan => {
    const { name, parent, startedAt: startTime, remote } = start;
    const { traceId, spanId } = parent;
    const above = spanId
      ? api.trace.setSpanContext(api.ROOT_CONTEXT, { traceId, spanId, traceFlags: api.TraceFlags.SAMPLED })
      : api.ROOT_CONTEXT;
    starting = start;
    const span = source.startSpan(name, { startTime, kind: api.SpanKind[remote ? 'CLIENT' : 'INTERNAL'] }, above);
    return {
      around: (work) => api.context.with(api.trace.setSpan(api.ROOT_CONTEXT, span), work),
      end({ attributes, content: quotes, error }) {
        try {
          span.setAttributes({ ...attributes, ...(content && quotes?.()), 'error.type': error?.type });
          if (error) span.setStatus({ code: api.SpanStatusCode.ERROR, message: content ? error.message : undefined });
          span.end();
        } catch (thrown) {
          lost(thrown);
        }
      },
    };
  };
  const close = (): Promise<void> =>
    Promise.race([provider.shutdown().catch(lost), sleep(FLUSH_MS, undefined, { ref: false })]);
  return { tracer, close };
}

/** The SDK drops a failed export in silence. The exporter is only flushed, since another worker may share it. */
function guarded(exporter: TracingOptions['exporter'], lost: (cause: unknown) => void): Sdk.SpanExporter {
  return {
    export(spans, done) {
      const finish = (result: { code: number; error?: Error }): void => {
        if (result.code !== 0) lost(result.error ?? 'the export failed');
        done(result);
      };
      (async () => exporter.export(spans, finish))().catch((error: Error) => finish({ code: 1, error }));
    },
    shutdown: async () => exporter.forceFlush?.(),
  };
}
