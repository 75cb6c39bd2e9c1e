// `perdure/workflow`: for your own workflow code. It is the one entry point that Temporal's workflow sandbox can load.

import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import { ApplicationFailure, ChildWorkflowFailure, TerminatedFailure, uuid4, workflowInfo } from '@temporalio/workflow';
import type { Json, JsonObject } from '../contracts/rules/json';
import { assertLabels, type Labels } from '../contracts/rules/labels';
import { assertContext, assertMessage, type LimitOptions, toLimits } from '../contracts/rules/limits';
import { messageOf } from '../contracts/rules/text';
import { DEFAULT_TASK_QUEUE } from '../contracts/wire/names';
import { noUsage, type RunResult } from '../contracts/wire/run';
import type { RunInput } from '../contracts/wire/state';
import { runSummary } from '../util/markdown';
import { refuseUnknownSettings } from '../util/options';
import { runChild } from './temporal/child';

export type { RunResult };

/** The options of `runAgent`. */
export interface RunAgentOptions {
  task: string;
  /** One that no run has had. Default: this workflow's id with a random ending. */
  id?: string;
  /** The queue that Perdure's workers poll. Default `perdure`. */
  taskQueue?: string;
  context?: JsonObject;
  limits?: LimitOptions;
  labels?: Labels;
}

/** Runs an agent as a child workflow. It resolves however the run ends, and cancelling the caller cancels the run. */
export async function runAgent<Output = Json>(agent: string, options: RunAgentOptions): Promise<RunResult<Output>> {
  const {
    task,
    context,
    labels,
    taskQueue = DEFAULT_TASK_QUEUE,
    id = `${workflowInfo().workflowId}-${uuid4().slice(0, 8)}`,
  } = options;
  let input: RunInput;
  try {
    refuseUnknownSettings(options, ['task', 'id', 'taskQueue', 'context', 'limits', 'labels'], 'runAgent');
    assertMessage('The task', task);
    assertContext(context);
    assertLabels(labels);
    input = { agent, task, context, limits: toLimits(options.limits, 'runAgent') };
  } catch (error) {
    // Any other kind of error would hold the caller's workflow for ever.
    throw ApplicationFailure.nonRetryable(messageOf(error), 'InvalidRun');
  }
  const child = { workflowId: id, taskQueue, staticSummary: runSummary(task), memo: labels && { labels } };
  try {
    // A second run under an id would not know the keys of the first.
    return (await runChild(input, { ...child, workflowIdReusePolicy: 'REJECT_DUPLICATE' })) as RunResult<Output>;
  } catch (error) {
    if (error instanceof WorkflowExecutionAlreadyStartedError)
      throw ApplicationFailure.nonRetryable(`There is already a run ${id}. Give runAgent another id.`, 'InvalidRun');
    if (!(error instanceof ChildWorkflowFailure && error.cause instanceof TerminatedFailure)) throw error;
    const usage = { ...noUsage(), dollars: null };
    return { id, status: 'cancelled', text: '', reason: 'The run was terminated in Temporal.', turns: 0, usage };
  }
}
