import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createClient } from 'perdure/client';
import { startServer } from 'perdure/worker';
import { startMockApi } from '../support/mock-api';

/** A server, a scripted model API, a client, and `startWorker` for worker processes that serve them. */
export function useProcesses() {
  const dir = mkdtempSync(join(tmpdir(), 'perdure-seeing-'));
  const taskQueue = randomUUID();
  const children = [];
  const world = { server: undefined, api: undefined, client: undefined, startWorker };

  async function startWorker(more = {}) {
    const env = { ...world.api.env, TEMPORAL_ADDRESS: world.server.address, TASK_QUEUE: taskQueue, ...more };
    const child = fork(join(__dirname, 'agents.cjs'), { cwd: dir, env, execArgv: [], silent: true });
    children.push(child);
    let stderr = '';
    child.stderr.on('data', (chunk) => {
      stderr += chunk;
    });
    const exited = once(child, 'exit');
    const [ready] = await Promise.race([once(child, 'message'), exited.then(() => Promise.reject(new Error(stderr)))]);
    return {
      ...ready,
      lines: () => stderr.split('\n').slice(0, -1),
      stop: (signal) => child.kill(signal) && exited,
    };
  }

  beforeAll(async () => {
    world.server = await startServer({ dir, port: 0, ui: false, download: false });
    world.api = await startMockApi();
    world.client = await createClient({ address: world.server.address, namespace: 'default', tls: false, taskQueue });
  });
  afterAll(async () => {
    for (const child of children) child.kill('SIGKILL');
    await Promise.all([world.client.close(), world.api.close(), world.server.stop()]);
    rmSync(dir, { recursive: true, force: true });
  });
  return world;
}
