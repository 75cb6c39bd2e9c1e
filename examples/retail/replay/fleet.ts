import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import type { Approval, ClientError } from 'perdure/client';
import type { Workspace } from '../workspace';

const JITI = join(dirname(require.resolve('jiti/package.json')), 'lib/jiti-cli.mjs');
const WORKERS = 2;

export interface Fleet {
  /** Processes that the system reported as ended by SIGKILL. */
  readonly killed: Set<number | undefined>;
  readonly approved: Set<string>;
  /** Rejects when a worker ends in any other way, or an approval cannot be given. */
  readonly broken: Promise<never>;
  stop(): Promise<void>;
}

/** Keeps worker processes running, and says yes to each call that waits for approval. */
export function startFleet(folder: string, { dir, connection, client }: Workspace): Fleet {
  const workers = new Set<ChildProcess>();
  const killed = new Set<number | undefined>();
  const approved = new Set<string>();
  let fail: (error: unknown) => void;
  const broken = new Promise<never>((_, reject) => {
    fail = reject;
  });

  async function approve(approval: Approval): Promise<void> {
    approved.add(`${approval.run} ${approval.id}`);
    try {
      await client.get(approval.run).approve(approval.id, { by: 'replay' });
    } catch (error) {
      const { code } = error as ClientError;
      if (code === 'NO_WORKER') return approve(approval);
      // A notice may repeat after a kill.
      if (code !== 'DECISION_REFUSED') fail(error);
    }
  }

  function start(): void {
    const args = [join(__dirname, 'worker.ts'), folder, dir, connection.address];
    const worker = fork(JITI, args, { env: { PATH: process.env.PATH }, execArgv: [] });
    workers.add(worker);
    worker.on('message', approve).on('exit', (code, signal) => {
      if (!workers.delete(worker)) return;
      if (signal !== 'SIGKILL') return fail(new Error(`A worker ended with ${signal ?? code}.`));
      killed.add(worker.pid);
      start();
    });
  }

  for (let n = 0; n < WORKERS; n++) start();
  return {
    killed,
    approved,
    broken,
    async stop() {
      const stopping = [...workers];
      workers.clear();
      await Promise.all(stopping.map((worker) => worker.kill('SIGKILL') && once(worker, 'exit')));
    },
  };
}
