import { getClient, sleep } from '@temporalio/activity';
import { WorkflowNotFoundError } from '@temporalio/client';
import { runsQuery } from '../contracts/names';
import { messageOf } from '../contracts/text';
import { ActivityError, currentRun } from './deployment';
import type { Activity } from './index';
import { queryRun } from './query-run';

/** Executions to look back through for one that has state. */
const LOOK_BACK = 10;

/** Reads one page of the state that a rollover, a follow-up or a fork starts from. */
export const copy: Activity<'agent:copy'> = async (_, { id, execution: given, turn, from }) => {
  const refuse = (message: string): never => {
    throw new ActivityError('Declined', { message, retryable: false });
  };
  for (const execution of given ? [given] : await earlierExecutions()) {
    const page = await queryRun({ id, execution }, 'snapshot', { from, turn }).catch((error: unknown) => {
      if (error instanceof WorkflowNotFoundError) return undefined;
      // It was terminated before any worker took it. Only the wording tells this from a queue with no worker.
      if (/closed before WorkflowTaskStarted/.test(messageOf(error))) return { items: [], total: 0 };
      throw error;
    });
    if (!page) break;
    if ('refused' in page) return refuse(page.refused);
    if (page.total) return { ...page, execution };
  }
  return refuse(`Run ${id} has no state to go on from: it never began, or its history was deleted. Start a new run.`);
};

/**
 * The current run's executions before this one, latest first. The sender of a follow-up cannot name the right one,
 * since another follow-up may come and go between its look and its start.
 */
async function earlierExecutions(): Promise<string[]> {
  const { id, execution } = currentRun();
  for (let pause = 25; ; pause = Math.min(2 * pause, 1000)) {
    const listed: { runId: string; startTime: Date }[] = [];
    for await (const each of getClient().workflow.list({ query: runsQuery({ id }), pageSize: 100 }))
      if (each.workflowId === id && listed.push(each) >= 100) break;
    // Listings lag. Once this execution shows, so do those before it.
    if (listed.some(({ runId }) => runId === execution)) {
      const others = listed.filter(({ runId }) => runId !== execution);
      return others
        .sort((a, b) => +b.startTime - +a.startTime)
        .slice(0, LOOK_BACK)
        .map(({ runId }) => runId);
    }
    await sleep(pause);
  }
}
