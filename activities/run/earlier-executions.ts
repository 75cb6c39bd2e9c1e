import { getClient, sleep } from '@temporalio/activity';
import { runsQuery } from '../../contracts/wire/names';
import { currentRun } from '../runtime/deployment';

/** Executions to look back through for one that has state. */
const LOOK_BACK = 10;
/** How long a follow-up waits for listings to catch up, before it trusts what its sender saw. */
const PATIENCE_MS = 2000;
const CLOSE_EVENT = 2;

/**
 * The current run's executions before this one, latest first. Listings know best, since another follow-up may come and
 * go between a sender's look and its start. When they lag or fail, the execution that the sender had `seen` stands in.
 */
export async function* earlierExecutions(seen: string | undefined): AsyncGenerator<string> {
  const { execution } = currentRun();
  let standIn = seen;
  for (let pause = 25, until = Date.now() + PATIENCE_MS; ; pause = Math.min(2 * pause, 1000)) {
    const listed = await listExecutions(standIn ? PATIENCE_MS : 60_000).catch((error: unknown): string[] => {
      if (!standIn) throw error;
      return [];
    });
    // Once this execution shows, so do those before it.
    if (listed.includes(execution)) return yield* listed.filter((each) => each !== execution).slice(0, LOOK_BACK);
    if (standIn && Date.now() >= until) {
      yield await endOfChain(listed.includes(standIn) ? (listed[0] as string) : standIn);
      standIn = undefined;
    }
    await sleep(pause);
  }
}

function listExecutions(ms: number): Promise<string[]> {
  const { id } = currentRun();
  const client = getClient();
  return client.withDeadline(Date.now() + ms, async () => {
    const listed: { runId: string; startTime: Date }[] = [];
    for await (const each of client.workflow.list({ query: runsQuery({ id }), pageSize: 100 }))
      if (each.workflowId === id && listed.push(each) >= 100) break;
    return listed.sort((a, b) => +b.startTime - +a.startTime).map(({ runId }) => runId);
  });
}

/** The execution in which the rollovers from `runId` end. */
async function endOfChain(runId: string): Promise<string> {
  const { workflowService, options } = getClient();
  const { history } = await workflowService.getWorkflowExecutionHistory({
    namespace: options.namespace,
    execution: { workflowId: currentRun().id, runId },
    historyEventFilterType: CLOSE_EVENT,
  });
  const next = history?.events?.[0]?.workflowExecutionContinuedAsNewEventAttributes?.newExecutionRunId;
  return next ? endOfChain(next) : runId;
}
