import type { WorkflowExecutionDescription, WorkflowExecutionInfo } from '@temporalio/client';
import type { Labels } from '../contracts/rules/labels';
import { RUN_WORKFLOW } from '../contracts/wire/names';
import { isOpen, type RunPhase, type Usage, type WaitingOn } from '../contracts/wire/run';
import type { RunMemo } from '../contracts/wire/state';
import { type Link, runNotFound } from './link';
import { waitingOn } from './waiting-on';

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
  labels?: Labels;
  /** With sub-agents. For a busy run they can be half a minute old, and a run of the first release has none. */
  turns?: number;
  usage?: Usage;
  /** The number of run-once calls that may or may not have taken effect, when its status last changed. */
  unknownOutcomes?: number;
  /** Set when the agent has an `answer` guardrail, so that the transcript holds words which it may not have passed. */
  guardsAnswers?: true;
  /** Set when it has ended and can be read whole with no worker. */
  recorded?: boolean;
  /** For an open run: what it waits on, since when, and why the last attempt failed. */
  waitingOn?: WaitingOn[];
}

export function toRunInfo(info: Omit<WorkflowExecutionInfo, 'raw'>): RunInfo {
  const {
    agent = '',
    status = 'running',
    task = '',
    root,
    forkOf,
    labels,
    spent,
    unknown,
    guardsAnswers,
    recorded,
  } = (info.memo ?? {}) as Partial<RunMemo>;
  const open = isOpen(status);
  const closed = info.closeTime !== undefined;
  // An execution that Temporal ended never got to say so, and a new one may not have spoken yet.
  const actual =
    closed === open ? (closed ? (info.status.name === 'TERMINATED' ? 'cancelled' : 'failed') : 'running') : status;
  const { workflowId: id, taskQueue, runId: execution, startTime: startedAt, closeTime: endedAt } = info;
  return {
    id,
    agent,
    status: actual,
    task,
    taskQueue,
    execution,
    startedAt,
    endedAt,
    root,
    forkOf,
    labels,
    turns: spent?.turns,
    usage: spent?.usage,
    unknownOutcomes: unknown || undefined,
    guardsAnswers,
    recorded,
  };
}

export async function describeRun(link: Link, id: string) {
  const description = await link.about(id, () => link.temporal.workflow.getHandle(id).describe());
  if (description.type !== RUN_WORKFLOW) throw runNotFound(id);
  return description;
}

export async function describeFully(link: Link, id: string): Promise<RunInfo> {
  const description = await describeRun(link, id);
  const info = toRunInfo(description);
  return info.endedAt ? info : { ...info, waitingOn: await waitingOn(description, link.codec) };
}

/** The server goes on reporting the request after the execution has closed. */
export function isBeingCancelled({ closeTime, raw }: WorkflowExecutionDescription): boolean {
  return !closeTime && Boolean(raw.workflowExtendedInfo?.cancelRequested);
}
