import {
  ApplicationFailure,
  ChildWorkflowFailure,
  type ChildWorkflowOptions,
  executeChild,
} from '@temporalio/workflow';
import { RUN_FAILED, RUN_WORKFLOW } from '../../contracts/wire/names';
import type { RunInput, RunOutput } from '../../contracts/wire/state';

/** Starts a run as a child workflow and gives its result, which a failed run has too. */
export async function runChild(input: RunInput, options: ChildWorkflowOptions): Promise<RunOutput> {
  try {
    return await executeChild(RUN_WORKFLOW, { ...options, args: [input] });
  } catch (error) {
    const cause = error instanceof ChildWorkflowFailure ? error.cause : undefined;
    if (cause instanceof ApplicationFailure && cause.type === RUN_FAILED) return cause.details?.[0] as RunOutput;
    throw error;
  }
}
