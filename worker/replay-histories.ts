import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { PayloadCodec } from '@temporalio/common';
import { type History, historyFromJSON } from '@temporalio/common/lib/proto-utils';
import { Worker as TemporalWorker, type WorkflowBundleOption } from '@temporalio/worker';
import { clip, messageOf } from '../contracts/rules/text';
import { KEY, RUN_WORKFLOW } from '../contracts/wire/names';
import { codecOrRefusal, dataConverterFor, encryptionFromEnv } from '../temporal/encryption';
import { refuseUnknownSettings } from '../util/options';
import { workflowBundle } from './pollers';
import { InputRecorder } from './replay-inputs';
import { installRuntime } from './runtime';

/** The options of `replayHistories`. */
export interface ReplayOptions {
  /** The codec of the workers that wrote the histories. Default: the keys in PERDURE_ENCRYPTION_KEYS, if it is set. */
  encryption?: PayloadCodec;
}

interface SavedHistory {
  history: History;
  workflowId: string;
}

const HOW_TO_SAVE = 'Save histories with saveHistories(), or with: temporal workflow show --output json';

/**
 * Checks that this release of Perdure can take over the runs that wrote some histories. It must make the same
 * commands with the same inputs. It needs no server, and runs no tool or model.
 * Give JSON files, or folders of them. Resolves to the files, or rejects with each one that failed.
 */
export async function replayHistories(
  folderOrFiles: string | readonly string[],
  options: ReplayOptions = {},
): Promise<string[]> {
  refuseUnknownSettings(options, ['encryption'], 'replayHistories');
  const { encryption = encryptionFromEnv() } = options;
  const files = (await Promise.all([folderOrFiles].flat().map(filesAt))).flat();
  if (!files.length) throw new Error(`There is no history to replay. ${HOW_TO_SAVE}`);
  installRuntime(undefined, undefined);
  const failures = await replayFiles(files, workflowBundle(), encryption);
  if (!failures.length) return files;
  throw new Error(`${failures.length} of ${files.length} histories do not replay.\n${failures.join('\n')}`);
}

/** Replays files on a bundle, and gives a line for each one that fails. */
export async function replayFiles(
  files: string[],
  workflowBundle: WorkflowBundleOption,
  encryption: PayloadCodec | undefined,
): Promise<string[]> {
  const inputs = new InputRecorder(codecOrRefusal(encryption));
  const failures: string[] = [];
  // The replayer takes one history at a time, and answers before it asks for the next.
  let file = '';
  let current: SavedHistory | undefined;
  const fail = (error: unknown): undefined => void failures.push(`${file}: ${reasonOf(error)}`);
  async function* histories(): AsyncGenerator<SavedHistory> {
    for (file of files) {
      current = await readHistory(file).catch(fail);
      if (current) yield current;
    }
  }
  const options = { workflowBundle, dataConverter: dataConverterFor(inputs) };
  for await (const { error } of TemporalWorker.runReplayHistories(options, histories())) {
    if (error) fail(error);
    await inputs.assertSame(error ? [] : (current?.history.events ?? [])).catch(fail);
  }
  return failures;
}

async function filesAt(path: string): Promise<string[]> {
  const found = await stat(path).catch(() => undefined);
  if (!found) throw new Error(`There is no file or folder ${path}. ${HOW_TO_SAVE}`);
  if (!found.isDirectory()) return [path];
  const names = (await readdir(path, { recursive: true })).filter((name) => name.endsWith('.json'));
  if (!names.length) throw new Error(`${path} holds no .json file, so nothing would be checked. ${HOW_TO_SAVE}`);
  return names.sort().map((name) => join(path, name));
}

async function readHistory(file: string): Promise<SavedHistory> {
  const history = historyFromJSON(JSON.parse(await readFile(file, 'utf8')));
  const started = history.events?.[0]?.workflowExecutionStartedEventAttributes;
  if (!started?.workflowId || ![RUN_WORKFLOW, KEY.workflow].includes(started.workflowType?.name ?? ''))
    throw new Error(`This is not the history of a run. ${HOW_TO_SAVE}`);
  // The ids of sub-agents grow from the run's own.
  return { history, workflowId: started.workflowId };
}

/** Temporal wraps the reason in a dump of its own structures. */
function reasonOf(error: unknown): string {
  const text = messageOf(error);
  return clip(/message: "((?:[^"\\]|\\.)*)"/.exec(text)?.[1] ?? text, 600);
}
