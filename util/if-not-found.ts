import { WorkflowNotFoundError } from '@temporalio/client';

/** For `catch`: gives `undefined` when Temporal has no such workflow, and throws any other error on. */
export function ifNotFound(error: unknown): undefined {
  if (error instanceof WorkflowNotFoundError) return undefined;
  throw error;
}
