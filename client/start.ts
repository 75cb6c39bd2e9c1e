import { randomBytes } from 'node:crypto';
import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import type { JsonObject } from '../contracts/json';
import { assertContext, assertMessage, type LimitOptions, toLimits } from '../contracts/limits';
import { runSummary } from '../contracts/markdown';
import { RUN_WORKFLOW } from '../contracts/names';
import type { RunInput, RunMemo } from '../contracts/state';
import { clip } from '../contracts/text';
import type { Link } from './link';

export interface TaskOptions {
  task: string;
  /** Reaches every tool, and never the model. */
  context?: JsonObject;
  /** Replace the agent's own, one by one. */
  limits?: LimitOptions;
}

export const TASK_OPTIONS = ['task', 'context', 'limits'] as const;

const ID_CHARS = 160;

/** The id as given, checked, or a new one. Sub-agents' ids grow from it, and some stores hold 255 characters. */
export function toRunId(id: string | undefined, agent: string): string {
  if (id === undefined) return `${agent.slice(0, 64)}-${randomBytes(6).toString('hex')}`;
  if (typeof id === 'string' && id.trim() && id.length <= ID_CHARS && id.isWellFormed() && !/\p{Cc}/u.test(id))
    return id;
  throw new Error(`An id must be 1 to ${ID_CHARS} characters, with no control characters.`);
}

export function newRunInput(agent: string, { task, context, limits }: TaskOptions): RunInput & { task: string } {
  if (typeof agent !== 'string' || !agent || agent.length > 64)
    throw new Error("Give the agent's name, as it is in defineAgent.");
  assertMessage('The task', task);
  assertContext(context);
  return { agent, task: task.toWellFormed(), context, limits: limits && toLimits(limits, 'The run') };
}

/** What every start of an execution by a client has in common. */
export function executionOptions(
  link: Link,
  workflowId: string,
  input: RunInput,
  memo: Omit<RunMemo, 'agent' | 'status'>,
) {
  const task = memo.task && clip(memo.task, 200);
  return {
    workflowId,
    args: [input] as [RunInput],
    memo: { ...memo, task, agent: input.agent, status: 'running' } satisfies RunMemo,
    staticSummary: task && !link.codec ? runSummary(task) : undefined,
  };
}

/** Starts a run unless one with this id exists, open or ended. Resolves to whether it did. */
export async function startOnce(
  link: Link,
  taskQueue: string,
  options: ReturnType<typeof executionOptions>,
): Promise<boolean> {
  try {
    await link.temporal.workflow.start(RUN_WORKFLOW, {
      ...options,
      taskQueue,
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
    });
    return true;
  } catch (error) {
    if (error instanceof WorkflowExecutionAlreadyStartedError) return false;
    throw error;
  }
}
