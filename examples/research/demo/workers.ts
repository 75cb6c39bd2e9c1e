import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from 'perdure/client';

export const CLI = join(dirname(require.resolve('perdure/package.json')), 'dist/cli/main.js');

export interface WorkerProcess {
  pid: number | undefined;
  /** Resolves once it has ended. */
  log: Promise<string>;
  /** Rejects, with the worker's log, if it ends without being killed. */
  failed: Promise<never>;
  kill(signal: NodeJS.Signals): Promise<void>;
}

/** What a worker needs of this environment, with no key and no real mail server. */
export function workerEnv(more: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { PATH, TMPDIR, TEMP, SystemRoot, PERDURE_ENCRYPTION_KEYS } = process.env;
  return { PATH, TMPDIR, TEMP, SystemRoot, PERDURE_ENCRYPTION_KEYS, ...more };
}

/** Exiting, unlike dying of the signal, takes child processes along. */
export function exitOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
}

/** Waits until a worker has a request to the model in hand. It is false when the run ends first. */
export async function modelIsAsked(client: Client, id: string): Promise<boolean> {
  for (; ; await sleep(100)) {
    const { closeTime, raw } = await client.temporal.workflow.getHandle(id).describe();
    if (closeTime) return false;
    if (raw.pendingActivities?.some((each) => each.activityType?.name === 'agent:model' && each.lastStartedTime))
      return true;
  }
}

/** Runs `perdure worker`, which sees only `env`. */
export function startWorker(config: string, taskQueue: string, env: NodeJS.ProcessEnv): WorkerProcess {
  const args = [CLI, 'worker', '--config', config, '--task-queue', taskQueue];
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
  process.once('exit', () => child.kill('SIGKILL'));
  const log = text(child.stderr);
  const exited = once(child, 'exit');
  return {
    pid: child.pid,
    log,
    failed: exited.then(async () => {
      if (child.killed) return new Promise<never>(() => {});
      throw new Error(`Worker ${child.pid} stopped by itself. Its log:\n${await log}`);
    }),
    async kill(signal) {
      child.kill(signal);
      await exited;
    },
  };
}
