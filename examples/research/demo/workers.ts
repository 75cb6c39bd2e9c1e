import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';

export const CLI = join(dirname(require.resolve('perdure/package.json')), 'dist/cli/main.js');

export interface WorkerProcess {
  pid: number | undefined;
  /** Rejects, with the worker's log, if it ends without being killed. */
  failed: Promise<never>;
  kill(signal: NodeJS.Signals): Promise<void>;
}

/** Runs `perdure worker` on the scripted agent. It sees only `env`, so it has no key and no real mail server. */
export function startWorker(taskQueue: string, env: NodeJS.ProcessEnv): WorkerProcess {
  const args = [CLI, 'worker', '--config', join(__dirname, 'perdure.config.ts'), '--task-queue', taskQueue];
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
  process.once('exit', () => child.kill('SIGKILL'));
  const log = text(child.stderr);
  const exited = once(child, 'exit');
  return {
    pid: child.pid,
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
