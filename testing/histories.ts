import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type History, historyToJSON } from '@temporalio/common/lib/proto-utils';
import type { Client } from '../client';
import { runsQuery } from '../contracts/wire/names';
import { ifNotFound } from '../util/if-not-found';

type RunFinder = Pick<Client, 'temporal'> & { get(id: string): { describe(): Promise<{ execution: string }> } };

/**
 * Writes the history of each execution of a run, and of its sub-agents, to a folder as Temporal's JSON. Payloads stay
 * as the server has them, so encrypted ones stay encrypted. Resolves to the files, oldest first.
 */
export async function saveHistories(client: RunFinder, id: string, folder: string): Promise<string[]> {
  const histories = await fetchHistories(client, id);
  await mkdir(folder, { recursive: true });
  const files: string[] = [];
  for (const [index, history] of histories.entries()) {
    const file = join(folder, `${encodeURIComponent(id)}.${index + 1}.json`);
    await writeFile(file, `${historyToJSON(history)}\n`);
    files.push(file);
  }
  const children = histories.flatMap(({ events }) =>
    (events ?? []).flatMap(
      (event) => event.childWorkflowExecutionStartedEventAttributes?.workflowExecution?.workflowId ?? [],
    ),
  );
  for (const child of new Set(children)) files.push(...(await saveHistories(client, child, folder)));
  return files;
}

/** The histories of the executions of a run that the server still keeps, oldest first. */
export async function fetchHistories(client: RunFinder, id: string): Promise<History[]> {
  const { workflow } = client.temporal;
  // The list finds what came before a follow-up. It can lag, so rollovers are traced back from the latest execution.
  const executions = new Set([(await client.get(id).describe()).execution]);
  for await (const { workflowId, runId } of workflow.list({ query: runsQuery({ id }) }))
    if (workflowId === id) executions.add(runId);
  const histories: History[] = [];
  for (const execution of executions) {
    const history = await workflow.getHandle(id, execution).fetchHistory().catch(ifNotFound);
    const previous = history?.events?.[0]?.workflowExecutionStartedEventAttributes?.continuedExecutionRunId;
    if (history) histories.push(history);
    if (previous) executions.add(previous);
  }
  return histories.sort((a, b) => startOf(a) - startOf(b));
}

function startOf({ events }: History): number {
  const time = events?.[0]?.eventTime;
  return Number(time?.seconds) + Number(time?.nanos) / 1e9;
}
