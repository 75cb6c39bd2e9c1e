import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { HistoryAndWorkflowId } from '@temporalio/client';
import type { PayloadCodec } from '@temporalio/common';
import { historyFromJSON } from '@temporalio/common/lib/proto-utils';
import { Worker as TemporalWorker } from '@temporalio/worker';
import { RUN_WORKFLOW } from '../contracts/names';
import { clip, messageOf } from '../contracts/text';
import { dataConverterFor, encryptionFromEnv } from '../temporal/encryption';
import { workflowBundle } from './pollers';
import { installRuntime } from './runtime';

export interface ReplayOptions {
  /** The codec of the workers that wrote the histories. Default: the keys in PERDURE_ENCRYPTION_KEYS, if it is set. */
  encryption?: PayloadCodec;
}

const HOW_TO_SAVE = 'Save histories with saveHistories(), or with: temporal workflow show --output json';

/**
 * Checks that this release of Perdure can take over the runs that wrote some histories. It needs no server, and runs
 * no tool or model. Give JSON files, or folders of them. Resolves to the files, or rejects with each one that failed.
 */
export async function replayHistories(
  folderOrFiles: string | readonly string[],
  { encryption = encryptionFromEnv() }: ReplayOptions = {},
): Promise<string[]> {
  const files = (await Promise.all([folderOrFiles].flat().map(filesAt))).flat();
  if (!files.length) throw new Error(`There is no history to replay. ${HOW_TO_SAVE}`);
  installRuntime(undefined, undefined);
  const options = {
    workflowBundle: workflowBundle(),
    dataConverter: dataConverterFor(encryption),
  };
  const failures: string[] = [];
  const fail = (file: string, error: unknown): void => void failures.push(`${file}: ${reasonOf(error)}`);
  // The replayer takes one history at a time, and answers before it asks for the next.
  let current = '';
  async function* histories(): AsyncGenerator<HistoryAndWorkflowId> {
    for (current of files) {
      const history = await readHistory(current).catch((error: unknown) => fail(current, error));
      if (history) yield history;
    }
  }
  for await (const { error } of TemporalWorker.runReplayHistories(options, histories()))
    if (error) fail(current, error);
  if (!failures.length) return files;
  throw new Error(`${failures.length} of ${files.length} histories do not replay.\n${failures.join('\n')}`);
}

async function filesAt(path: string): Promise<string[]> {
  const found = await stat(path).catch(() => undefined);
  if (!found) throw new Error(`There is no file or folder ${path}. ${HOW_TO_SAVE}`);
  if (!found.isDirectory()) return [path];
  const names = (await readdir(path, { recursive: true })).filter((name) => name.endsWith('.json'));
  if (!names.length) throw new Error(`${path} holds no .json file, so nothing would be checked. ${HOW_TO_SAVE}`);
  return names.sort().map((name) => join(path, name));
}

async function readHistory(file: string): Promise<HistoryAndWorkflowId> {
  const history = historyFromJSON(JSON.parse(await readFile(file, 'utf8')));
  const started = history.events?.[0]?.workflowExecutionStartedEventAttributes;
  if (started?.workflowType?.name !== RUN_WORKFLOW || !started.workflowId)
    throw new Error(`This is not the history of a run. ${HOW_TO_SAVE}`);
  // The ids of sub-agents grow from the run's own.
  return { history, workflowId: started.workflowId };
}

/** Temporal wraps the reason in a dump of its own structures. */
function reasonOf(error: unknown): string {
  const text = messageOf(error);
  return clip(/message: "((?:[^"\\]|\\.)*)"/.exec(text)?.[1] ?? text, 600);
}
