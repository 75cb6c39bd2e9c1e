import { WorkflowNotFoundError } from '@temporalio/client';
import { messageOf } from '../../contracts/rules/text';
import { type Activity, ActivityError } from '../runtime/deployment';
import { queryRun } from '../runtime/query-run';
import { earlierExecutions } from './earlier-executions';

/** Reads one page of the state that a rollover, a follow-up or a fork starts from. */
export const copy: Activity<'agent:copy'> = async (_, { id, execution: given, seen, turn, mode, from, stamp }) => {
  const refuse = (message: string): never => {
    throw new ActivityError('Declined', { message, retryable: false });
  };
  for await (const execution of given ? [given] : earlierExecutions(seen)) {
    const page = await queryRun({ id, execution }, 'snapshot', { from, turn, mode }).catch((error: unknown) => {
      if (error instanceof WorkflowNotFoundError) return undefined;
      // It was terminated before any worker took it. Only the wording tells this from a queue with no worker.
      if (/closed before WorkflowTaskStarted/.test(messageOf(error))) return { items: [], total: 0, stamp };
      throw error;
    });
    if (!page) break;
    if ('refused' in page) return refuse(page.refused);
    if (stamp && page.stamp && page.stamp !== stamp) return { items: [], total: 0, execution, changed: true };
    if (page.total) return { ...page, execution };
  }
  return refuse(`Run ${id} has no state to go on from: it never began, or its history was deleted. Start a new run.`);
};
