import { setTimeout as sleep } from 'node:timers/promises';
import type { WorkflowExecutionInfo } from '@temporalio/client';
import { BLOBS, isOwnQueue, runsQuery } from '../contracts/wire/names';
import { ifNotFound } from '../util/if-not-found';
import { eraseBlobs, uploadsOf, whileWorkerPolls } from './blob-work';
import { deleteExecution } from './delete-execution';
import { cancelRun } from './deliver';
import { ClientError, ifDeleted, type Link } from './link';
import { listExecutions } from './list-runs';
import { awaitResult } from './result';
import { describeRun, type RunInfo, toRunInfo } from './run-info';

/** The options of `run.delete`. */
export interface DeleteOptions {
  /** Cancel an open run and wait for its ending, in place of refusing. With no worker it is terminated. */
  cancel?: boolean;
  /** Also delete the runs that were forked from it, each of which holds a copy of its conversation. */
  forks?: boolean;
}

/** What `run.delete` erased. */
export interface Deletion {
  /** The runs that were found, with their sub-agents and forks. */
  runs: string[];
  executions: number;
  /** No worker was there to erase the blobs. The first one that polls does. */
  blobsPending: boolean;
}

const LISTING_LAG_MS = 10_000;

/** The latest execution goes last, so that after a crash the run is still there to be deleted again. */
export async function deleteRun(link: Link, id: string, { cancel, forks }: DeleteOptions): Promise<Deletion> {
  const run = await describeRun(link, id).then(toRunInfo, ifDeleted);
  if (run?.root)
    throw new ClientError('DELETE_REFUSED', `Run ${id} is a sub-agent. Delete ${run.root}, which takes it along.`);
  const targets: { id: string; run?: RunInfo }[] = [];
  if (forks)
    for await (const each of listExecutions(link, { agent: run?.agent }))
      if (each.forkOf?.includes(id) && !targets.some((target) => target.id === each.id))
        targets.push({ id: each.id, run: each });
  targets.push({ id, run });
  const open = targets.find((target) => target.run && !target.run.endedAt);
  if (open && !cancel)
    throw new ClientError(
      'DELETE_REFUSED',
      `Run ${open.id} is open, so nothing was deleted. Let it end, or delete with the cancel option.`,
    );

  const deletion: Deletion = { runs: [], executions: 0, blobsPending: false };
  for (const target of targets) {
    const last = target.run && (await end(link, target.id, cancel));
    const executions = await executionsOf(link, target.id, last?.execution);
    // A queue of the run's own has no worker once the run has ended.
    const taskQueue = last && !isOwnQueue(last.taskQueue) ? last.taskQueue : link.taskQueue;
    if (!(await eraseBlobs(link, target.id, taskQueue))) deletion.blobsPending = true;
    for (const { workflowId, runId } of executions) await deleteExecution(link, workflowId, runId);
    const runs = executions.map(({ workflowId }) => workflowId).filter((each) => !each.startsWith(BLOBS.idPrefix));
    deletion.runs.push(...new Set(runs));
    deletion.executions += runs.length;
  }
  return deletion;
}

/** The run once it has ended. A message that arrives meanwhile may start it again. */
async function end(link: Link, id: string, cancel: boolean | undefined): Promise<RunInfo | undefined> {
  for (;;) {
    const run = await describeRun(link, id).then(toRunInfo, ifDeleted);
    if (!run || run.endedAt) return run;
    if (!cancel)
      throw new ClientError(
        'DELETE_REFUSED',
        `Run ${id} has started again. Let it end, or delete with the cancel option.`,
      );
    await cancelRun(link, id);
    if (!(await whileWorkerPolls(link, run.taskQueue, (signal) => awaitResult(link, id, signal))))
      await link.temporal.workflow.getHandle(id).terminate('The run is being deleted.').catch(ifNotFound);
  }
}

/** Those of its sub-agents and its uploads, and then its own, with `latest` last. */
async function executionsOf(
  link: Link,
  id: string,
  latest: string | undefined,
): Promise<{ workflowId: string; runId: string }[]> {
  const list = async (
    query: string,
    keep: (each: WorkflowExecutionInfo) => boolean,
  ): Promise<WorkflowExecutionInfo[]> => {
    const found: WorkflowExecutionInfo[] = [];
    for await (const each of link.temporal.workflow.list({ query })) if (keep(each)) found.push(each);
    return found;
  };
  const listOwn = () => list(runsQuery({ id }), ({ workflowId }) => workflowId === id);
  let own = await listOwn();
  // Once the latest shows as closed, so does what came before it.
  for (const until = Date.now() + LISTING_LAG_MS; latest && Date.now() < until; own = await listOwn()) {
    if (own.some(({ runId, closeTime }) => runId === latest && closeTime)) break;
    await sleep(200);
  }
  return [
    ...(await list(runsQuery({ id: `${id}/`, isPrefix: true }), ({ memo }) => memo?.root === id)),
    ...(await list(`WorkflowId STARTS_WITH '${uploadsOf(id)}'`, ({ type }) => type === BLOBS.workflow)),
    ...own.filter(({ runId }) => runId !== latest),
    ...(latest ? [{ workflowId: id, runId: latest }] : []),
  ];
}
