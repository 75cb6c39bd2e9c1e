import { randomBytes } from 'node:crypto';
import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import type { Priority } from '@temporalio/common';
import type { JsonObject } from '../contracts/rules/json';
import { assertLabels, type Labels } from '../contracts/rules/labels';
import { assertContext, assertHistory, assertName, type LimitOptions, toLimits } from '../contracts/rules/limits';
import { clip } from '../contracts/rules/text';
import type { EarlierMessage } from '../contracts/wire/conversation';
import { RUN_WORKFLOW } from '../contracts/wire/names';
import type { RunInput, RunMemo } from '../contracts/wire/state';
import { toRunInput } from '../contracts/wire/state';
import { runSummary } from '../util/markdown';
import { refuseUnknownSettings } from '../util/options';
import { type MessageInput, readMessage, storeFiles } from './attachments';
import { putBlob } from './blob-work';
import type { Link } from './link';

/** What a new run is given, by `client.start` or by a schedule. */
export interface TaskOptions<Context = JsonObject> {
  task: MessageInput;
  /** What was said before, in a conversation that began elsewhere. Text only. */
  history?: readonly EarlierMessage[];
  /** Reaches every tool, and never the model. It is stored in history, so put no secret in it. */
  context?: Context;
  /** Each replaces the agent's own limit of that name. */
  limits?: LimitOptions;
  /** To find the run by. Sub-agents and forks inherit them. They are not encrypted. */
  labels?: Labels;
  /**
   * Temporal's own, kept through rollovers, follow-ups and forks. `priorityKey` is from 1, which goes first, to 5
   * (default 3). Within one, each `fairnessKey` (up to 64 bytes) gets a share by its `fairnessWeight` (0.001 to 1,000,
   * default 1).
   */
  priority?: Priority;
}

export const TASK_OPTIONS = ['task', 'history', 'context', 'limits', 'labels', 'priority'] as const;

const ID_CHARS = 160;

/** The id as given, checked, or a new one. Sub-agents' ids grow from it, and some stores hold 255 characters. */
export function toRunId(id: string | undefined, agent: string): string {
  if (id === undefined) return `${agent.slice(0, 64)}-${randomBytes(6).toString('hex')}`;
  if (typeof id === 'string' && id.trim() && id.length <= ID_CHARS && id.isWellFormed() && !/\p{Cc}/u.test(id))
    return id;
  throw new Error(`An id must be 1 to ${ID_CHARS} characters, with no control characters.`);
}

export function assertAgentName(agent: unknown): void {
  if (typeof agent !== 'string' || !agent || agent.length > 64)
    throw new Error("Give the agent's name, as it is in defineAgent.");
}

/** Checks a new run, stores its attachments with `put`, and gives the options that start it. */
export async function newRun(
  link: Link,
  agent: string,
  id: string,
  options: TaskOptions & { messageId?: string },
  put = (piece: Buffer): Promise<string> => putBlob(link, id, link.taskQueue, piece),
): Promise<ReturnType<typeof executionOptions>> {
  const { context, labels, priority } = options;
  const { text: task, files } = readMessage('The task', options.task);
  assertHistory(options.history, task);
  assertContext(context);
  assertLabels(labels);
  assertPriority(priority);
  if (options.messageId !== undefined) assertName('messageId', options.messageId);
  const limits = options.limits && toLimits(options.limits, 'The run');
  const said = options.history?.flatMap(({ role, text }) => (text.trim() ? { role, text: text.toWellFormed() } : []));
  const history = said?.length ? said : undefined;
  const input = toRunInput({
    agent,
    task,
    id: options.messageId,
    context,
    limits,
    history,
    files: await storeFiles(files, put),
  });
  return executionOptions(link, id, input, { task, labels }, priority);
}

function assertPriority(priority: Priority | undefined): void {
  if (priority === undefined) return;
  refuseUnknownSettings(priority, ['priorityKey', 'fairnessKey', 'fairnessWeight'], 'priority');
  const { priorityKey = 3, fairnessKey = '', fairnessWeight = 1 } = priority;
  if (![1, 2, 3, 4, 5].includes(Number(priorityKey))) throw new Error('priority.priorityKey must be 1, 2, 3, 4 or 5.');
  if (typeof fairnessKey !== 'string' || Buffer.byteLength(fairnessKey) > 64)
    throw new Error('priority.fairnessKey must be text of at most 64 bytes. Hash a longer one.');
  if (!(Number(fairnessWeight) >= 0.001 && Number(fairnessWeight) <= 1000))
    throw new Error('priority.fairnessWeight must be from 0.001 to 1000.');
}

/** What every start of an execution by a client has in common. */
export function executionOptions(
  link: Link,
  workflowId: string,
  input: RunInput,
  memo: Omit<RunMemo, 'agent' | 'status'>,
  priority: Priority | undefined,
) {
  const task = memo.task && clip(memo.task, 200);
  return {
    workflowId,
    priority,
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
