import { workflowInfo } from '@temporalio/workflow';
import type { RecordedEvent, RunPhase, RunRecord } from '../../contracts/wire/run';
import type { RunState } from '../../contracts/wire/state';
import type { StatePart } from './part';

/** What has happened in this execution, numbered on from the one before it. */
export class Journal implements StatePart {
  readonly key = 'state';
  readonly events: RecordedEvent[] = [];
  /** The number of the last event. */
  seq = 0;
  /** The execution before this one. */
  previous: string | undefined;
  phase: RunPhase = 'running';

  record(event: RunRecord, at = Date.now()): void {
    this.events.push({ ...event, seq: ++this.seq, at });
  }

  enter(phase: RunPhase): void {
    this.phase = phase;
  }

  load({ seq, execution }: RunState): void {
    this.seq = seq;
    this.previous = execution;
  }

  save(): Partial<RunState>[] {
    return [{ seq: this.seq, execution: workflowInfo().runId }];
  }

  fork(): Partial<RunState>[] {
    return [{ seq: 0 }];
  }
}
