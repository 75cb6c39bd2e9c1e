import { uuid4, workflowInfo } from '@temporalio/workflow';
import type { RunState, Span } from '../../contracts/wire/state';
import type { StatePart } from './part';

/** The run's own span, in a traced run. */
export class Trace implements StatePart {
  readonly key = 'state';
  span: RunState['trace'];

  /** What the spans of activities and sub-agents go under. */
  get ids(): Span | undefined {
    return this.span && { traceId: this.span.traceId, spanId: this.span.spanId };
  }

  /** Opens a span unless one is open. A sub-agent's goes under its caller's, and a follow-up's under the run's first. */
  begin(caller: Span | undefined): void {
    if (this.span?.startedAt) return;
    const random = (): string => uuid4().replaceAll('-', '');
    const above = this.span ?? caller;
    this.span = {
      traceId: above?.traceId ?? random(),
      spanId: random().slice(0, 16),
      parentSpanId: this.span?.parentSpanId ?? above?.spanId,
      startedAt: workflowInfo().runStartTime.getTime(),
    };
  }

  end(): void {
    if (this.span) this.span.startedAt = 0;
  }

  load({ trace }: RunState): void {
    this.span = trace;
  }

  save(): Partial<RunState>[] {
    return [{ trace: this.span }];
  }

  fork(): Partial<RunState>[] {
    return [];
  }
}
