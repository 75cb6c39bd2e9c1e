import { type CancellationScope, workflowInfo } from '@temporalio/workflow';
import type { Scope } from '../contracts/activities';
import type { Plan, PlannedTool } from '../contracts/plan';
import type { RecordedEvent, RunPhase, RunRecord } from '../contracts/run';
import type { Guards, RunState } from '../contracts/state';
import { Approvals } from './approvals';
import { Conversation } from './conversation';
import type { Inbox } from './inbox';
import { Ledger } from './ledger';
import { Root } from './root';

/** Everything that one execution knows about its run. */
export class Run {
  readonly id = workflowInfo().workflowId;
  readonly tools = new Map<string, PlannedTool>();
  readonly conversation = new Conversation();
  readonly ledger = new Ledger();
  readonly approvals = new Approvals(this);
  readonly root = new Root(this);
  readonly events: RecordedEvent[] = [];
  /** The execution before this one. */
  readonly previous: string | undefined;
  phase: RunPhase = 'running';
  private readonly openedAt = workflowInfo().runStartTime.getTime();
  private closedAt: number | undefined;

  constructor(
    readonly plan: Plan,
    readonly state: RunState,
    readonly inbox: Inbox,
    private readonly life: CancellationScope,
  ) {
    this.previous = state.execution;
    state.execution = workflowInfo().runId;
  }

  get cancelled(): boolean {
    return this.life.consideredCancelled;
  }

  /** Milliseconds for which the run has been open. */
  get elapsed(): number {
    return this.state.elapsed + Math.max(0, (this.closedAt ?? Date.now()) - this.openedAt);
  }

  /** Whom activities work for. Only tools get the context. */
  get scope(): Scope {
    const { parent, trace } = this.state;
    return {
      agent: this.plan.agent,
      root: parent?.root,
      trace: trace && { traceId: trace.traceId, spanId: trace.spanId },
    };
  }

  get toolScope(): Scope {
    return { ...this.scope, context: this.state.context };
  }

  record(event: RunRecord): void {
    this.events.push({ ...event, seq: ++this.state.seq, at: Date.now() });
  }

  /** Stops the clock, so that a later query of this execution reads the same state on any worker. */
  close(): void {
    this.closedAt = Date.now();
  }
}

export function freshGuards(): Guards {
  return { stumbles: 0, compactions: 0, rejectedAnswers: 0, invalid: [], recent: [], loops: 0, breakers: [] };
}
