import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { ClientError, type RunHandle, type RunInfo, type RunResult, type StartOptions } from '../../client';
import { isOwnQueue, ownQueue } from '../../contracts/names';
import type { Config } from '../../index';
import type { Worker } from '../../worker';
import { ApprovalDesk } from '../ask-approval';
import { chooseAgent, loadConfig } from '../config';
import { interruption } from '../exit';
import { follow } from '../follow';
import { commandLine } from '../format';
import { taskOptions } from '../new-run';
import { limitsOf, notBlank, type ServerFlags, type TaskFlags, withServerFlags, withTaskFlags } from '../options';
import { note, warn } from '../output';
import { printResult } from '../print-result';
import { Progress } from '../progress';
import { reachServer } from '../server';
import { Session } from '../session';
import { createCliWorker, describeLog, type Log } from '../start-worker';

interface Flags extends ServerFlags, TaskFlags {
  id?: string;
}

/** After Ctrl-C: how long calls in flight get to finish, and then how long the worker gets to say so. */
const GRACE_MS = 1000;
const LEAVE_MS = 3000;

export function define(command: Command): void {
  withTaskFlags(command)
    .option('--id <id>', 'the id of the new run, or of the run to pick up', notBlank)
    .option('--task-queue <name>', "share a queue with other workers (default: one of the run's own)", notBlank);
  withServerFlags(command).action(run);
}

async function run(given: string | undefined, flags: Flags): Promise<void> {
  const config = await loadConfig(flags);
  const mayPickUp = flags.id !== undefined && given === undefined && flags.file === undefined;
  // What is wrong with a new run is said before any server starts.
  let fresh = mayPickUp ? undefined : await newRun(config, given, flags);
  const id = flags.id ?? `${fresh?.agent.slice(0, 64)}-${randomBytes(6).toString('hex')}`;
  const taskQueue = flags.taskQueue ?? ownQueue(id);
  const session = await Session.open({ ...flags, taskQueue }, { config, server: await reachServer(flags, {}) });
  const handle = session.client.get(id);

  const known = await handle.describe().catch(ifNotFound);
  if (known) {
    if (fresh || flags.context || limitsOf(flags))
      warn(
        `Run ${id} exists, and keeps its own task, context and limits. "perdure send" and "perdure raise" change a run.`,
      );
    if (known.endedAt) return finish(session, await handle.result());
    fresh = undefined;
  } else
    fresh ??= await newRun(config, given, flags).catch((error: Error) => {
      throw new Error(`There is no run ${id} to pick up, and none could be started. ${error.message}`);
    });

  const progress = new Progress(process.stderr, true);
  // Before the run starts, so that a config that cannot work leaves no run behind.
  const worker = await workerFor(session, config, known ?? { id, taskQueue }, progress);
  const stopped = interruption();
  if (fresh) await session.client.start(fresh.agent, { ...fresh.options, id });
  note(`Run ${id}`, 'bold');
  if (session.link(id)) note(`${session.link(id)}`, 'dim');
  await attend(session, handle, worker, progress, stopped);
}

async function newRun(
  config: Config,
  given: string | undefined,
  flags: Flags,
): Promise<{ agent: string; options: StartOptions }> {
  return { options: await taskOptions(given, flags), agent: chooseAgent(config.agents, flags.agent).name };
}

function ifNotFound(error: unknown): undefined {
  if (error instanceof ClientError && error.code === 'RUN_NOT_FOUND') return undefined;
  throw error;
}

/** None for a run that a shared queue's own workers are doing: this folder's code has no place among them. */
async function workerFor(
  session: Session,
  config: Config,
  { id, taskQueue, agent, root }: Pick<RunInfo, 'id' | 'taskQueue'> & Partial<RunInfo>,
  progress: Progress,
): Promise<Worker | undefined> {
  const shared = !isOwnQueue(taskQueue);
  const handle = session.client.get(id);
  if (root)
    throw new Error(`Run ${id} is a sub-agent. Pick up its root with: ${session.commandLine('run', '--id', root)}`);
  if (agent && shared && (await session.readers.workerAnswers(handle, taskQueue))) {
    await session.keepWarning(handle, (text) => progress.line(`warning: ${text}`, 'yellow'));
    return undefined;
  }
  if (agent && !config.agents.some(({ name }) => name === agent))
    throw new Error(
      `Run ${id} needs the agent ${agent}, which this config lacks. Pass --config with the one that has it.`,
    );
  if (shared)
    note(`Until this run ends, this process also works on the other runs of the task queue ${taskQueue}.`, 'dim');
  const log: Log = (line) => {
    // A failed attempt is already in the run's events.
    if (line.level === 'error' || (line.level === 'warn' && !(line.activityType && (line.error || line.outcome))))
      progress.line(`warning: ${describeLog(line)}`, 'yellow');
  };
  session.readers.served.add(taskQueue);
  const shutdownGrace = shared ? undefined : GRACE_MS;
  return createCliWorker({ ...config, address: session.server.address, taskQueue, shutdownGrace, log });
}

async function attend(
  session: Session,
  handle: RunHandle,
  worker: Worker | undefined,
  progress: Progress,
  stopped: Promise<number>,
): Promise<void> {
  const desk = new ApprovalDesk(session, handle, progress);
  const working = worker?.run() ?? new Promise<never>(() => {});
  const followed = serveSource(session, handle).then(() =>
    follow(session, handle, (event) => {
      progress.show(event);
      desk.notice(event);
    }),
  );
  const ending = await Promise.race([followed, stopped, working.then(() => stopped)]).finally(() => desk.close());
  if (typeof ending === 'number') {
    process.exitCode = ending;
    progress.line(`\nThe run is still open. Pick it up with: ${session.commandLine('run', '--id', handle.id)}`);
    progress.close();
  } else finish(session, ending);
  await Promise.race([worker?.shutdown(), stopped.then(() => sleep(LEAVE_MS))]);
}

/** A fork loads by querying its source, whose own queue may have no worker. A reader answers without resuming it. */
async function serveSource({ client, readers }: Session, run: RunHandle): Promise<void> {
  const { taskQueue, forkOf } = await run.describe();
  const source = forkOf?.at(-1);
  if (source === undefined || !isOwnQueue(taskQueue)) return;
  async function loading(): Promise<boolean> {
    const { status, limits } = await run.progress();
    return status === 'running' && !limits;
  }
  if (!(await loading())) return;
  // With its source deleted, the fork fails by itself and says why.
  await readers
    .once(client.get(source), async () => {
      while (await loading()) await sleep(200);
    })
    .catch(ifNotFound);
}

function finish(session: Session, result: RunResult): void {
  printResult(session, result);
  const link = session.link(result.id);
  if (link) note(`To see it in the UI, keep "${commandLine(session.flags, 'dev')}" running and open ${link}`, 'dim');
}
