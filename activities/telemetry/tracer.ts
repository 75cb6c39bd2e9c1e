import type { Span } from '../../contracts/wire/state';

export type Attributes = Record<string, string | number | string[] | undefined>;

export interface SpanStart {
  name: string;
  /** With no `spanId`, this span is the root of that trace. */
  parent: Pick<Span, 'traceId'> & Partial<Span>;
  /** For a span that other workers have already named as their parent. */
  spanId?: string;
  startedAt?: number;
  /** It waits for a remote service. */
  remote?: true;
}

/** `content` holds whatever quotes a run, and is called only when the worker exports that. */
export interface SpanEnd {
  attributes: Attributes;
  content?(): Attributes;
  error?: { type: string; message?: string };
}

export interface OpenSpan {
  /** Runs `work` with this as the active span, so that other instrumentation nests under it. */
  around<Result>(work: () => Result): Result;
  end(end: SpanEnd): void;
}

/** What activities need of OpenTelemetry, which only a worker with `tracing` loads. */
export type Tracer = (start: SpanStart) => OpenSpan;
