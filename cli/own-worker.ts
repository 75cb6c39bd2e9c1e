// The worker that `perdure run` and `perdure chat` keep in their own process, for one run.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ClientError, type RunEvent, type RunHandle, type RunInfo, type RunResult } from '../client';
import { isOwnQueue, ownQueue } from '../contracts/wire/names';
import type { Config } from '../index';
import type { Worker } from '../worker';
import { follow } from './follow';
import type { ServerFlags } from './options';
import { note } from './output';
import type { Screen } from './progress';
import { givenAddress, reachServer } from './server';
import { Session } from './session';
import { createCliWorker, describeLog, type Log } from './start-worker';

/** After Ctrl-C: how long calls in flight get to finish, and then how long the worker gets to say so. */
const GRACE_MS = 1000;
const LEAVE_MS = 3000;

export const newRunId = (agent: string): string => `${agent.slice(0, 64)}-${randomBytes(6).toString('hex')}`;

/** Connects, with the run's own queue unless another was named. `known` is the run, if it exists. */
export async function openRun(
  flags: ServerFlags,
  config: Config,
  id: string,
): Promise<{ session: Session; run: RunHandle; known?: RunInfo; taskQueue: string }> {
  const taskQueue = flags.taskQueue ?? ownQueue(id);
  const session = await Session.open({ ...flags, taskQueue }, { config, server: await reachServer(flags, {}) });
  const run = session.client.get(id);
  return { session, run, taskQueue, known: await run.describe().catch(ifNotFound) };
}

/** None for a run that a shared queue's own workers are doing: this folder's code has no place among them. */
export async function workerFor(
  session: Session,
  config: Config,
  { id, taskQueue, agent, root }: Pick<RunInfo, 'id' | 'taskQueue'> & Partial<RunInfo>,
  screen: Screen,
): Promise<Worker | undefined> {
  const shared = !isOwnQueue(taskQueue);
  const handle = session.client.get(id);
  if (root)
    throw new Error(`Run ${id} is a sub-agent. Pick up its root with: ${session.commandLine('run', '--id', root)}`);
  if (agent && shared && (await session.readers.workerAnswers(handle, taskQueue))) {
    await session.keepWarning(handle, (text) => screen.line(`warning: ${text}`, 'yellow'));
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
      screen.line(`warning: ${describeLog(line)}`, 'yellow');
  };
  session.readers.served.add(taskQueue);
  const shutdownGrace = shared ? undefined : GRACE_MS;
  return createCliWorker({
    ...config,
    address: session.server.address,
    taskQueue,
    shutdownGrace,
    log,
    fastHeartbeats: !givenAddress(session.flags),
  });
}

/** Runs the worker during `work`. After a signal it sets the exit code, calls `onStop` and leaves the run open. */
export async function whileWorking(
  worker: Worker | undefined,
  stopped: Promise<number>,
  work: () => Promise<void>,
  onStop: () => Promise<void>,
): Promise<void> {
  const working = worker?.run() ?? new Promise<never>(() => {});
  const code = await Promise.race([work(), stopped, working.then(() => stopped)]);
  if (typeof code === 'number') {
    process.exitCode = code;
    await onStop();
  }
  await Promise.race([worker?.shutdown(), stopped.then(() => sleep(LEAVE_MS))]);
}

export async function followOwn(
  session: Session,
  run: RunHandle,
  onEvent: (event: RunEvent) => void,
  after?: string,
): Promise<RunResult> {
  await serveSource(session, run);
  return follow(session, run, onEvent, after);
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

export function ifNotFound(error: unknown): undefined {
  if (error instanceof ClientError && error.code === 'RUN_NOT_FOUND') return undefined;
  throw error;
}
