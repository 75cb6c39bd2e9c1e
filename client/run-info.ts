import type { WorkflowExecutionDescription, WorkflowExecutionInfo } from '@temporalio/client';
import { quoted, RUN_WORKFLOW, runsQuery } from '../contracts/names';
import type { RunPhase } from '../contracts/run';
import type { RunMemo } from '../contracts/state';
import { type Link, runNotFound } from './link';

/** What the server alone knows of a run. The times are those of its latest execution. */
export interface RunInfo {
  id: string;
  agent: string;
  status: RunPhase;
  /** The start of the task. */
  task: string;
  taskQueue: string;
  /** Temporal's run id for the latest execution. */
  execution: string;
  startedAt: Date;
  endedAt?: Date;
  /** For a sub-agent: the run at the top of its tree. */
  root?: string;
  /** For a fork: the runs that it came from, nearest last. */
  forkOf?: string[];
}

export interface ListOptions {
  agent?: string;
  status?: RunPhase;
  /** Only runs that are open, or ended after this time. */
  since?: Date;
}

export function toRunInfo(info: Omit<WorkflowExecutionInfo, 'raw'>): RunInfo {
  const { agent = '', status = 'running', task = '', root, forkOf } = (info.memo ?? {}) as Partial<RunMemo>;
  const open = status === 'running' || status === 'waiting';
  const closed = info.closeTime !== undefined;
  // An execution that Temporal ended never got to say so, and a new one may not have spoken yet.
  const actual =
    closed === open ? (closed ? (info.status.name === 'TERMINATED' ? 'cancelled' : 'failed') : 'running') : status;
  const { workflowId: id, taskQueue, runId: execution, startTime: startedAt, closeTime: endedAt } = info;
  return { id, agent, status: actual, task, taskQueue, execution, startedAt, endedAt, root, forkOf };
}

export async function describeRun(link: Link, id: string) {
  const description = await link.about(id, () => link.temporal.workflow.getHandle(id).describe());
  if (description.type !== RUN_WORKFLOW) throw runNotFound(id);
  return description;
}

/** The server goes on reporting the request after the execution has closed. */
export function isBeingCancelled({ closeTime, raw }: WorkflowExecutionDescription): boolean {
  return !closeTime && Boolean(raw.workflowExtendedInfo?.cancelRequested);
}

/** Open runs first, then the latest to end. The list can lag the runs by a moment. */
export async function* listRuns(link: Link, { agent, status, since }: ListOptions): AsyncGenerator<RunInfo> {
  const open = "ExecutionStatus = 'Running'";
  const clauses = [
    runsQuery(),
    status === 'running' || status === 'waiting' ? open : "ExecutionStatus != 'ContinuedAsNew'",
  ];
  if (since) clauses.push(`(${open} OR CloseTime > ${quoted(since.toISOString())})`);
  // Follow-ups give a run several ended executions.
  const seen = new Set<string>();
  for await (const execution of link.temporal.workflow.list({ query: clauses.join(' AND '), pageSize: 200 })) {
    const run = toRunInfo(execution);
    if (seen.has(run.id)) continue;
    seen.add(run.id);
    if ((agent ?? run.agent) === run.agent && (status ?? run.status) === run.status) yield run;
  }
}
