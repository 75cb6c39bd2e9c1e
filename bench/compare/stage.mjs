// One Temporal server and one mock model, and the processes that the contestants run in.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { createClient } from 'perdure/client';
import { startServer } from 'perdure/worker';
import { startCountingServer } from './actions.mjs';

const WORKFLOW_QUEUE = 1;

export const inRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** `profiles` is a folder in which each worker leaves its CPU profiles. `countsActions` adds `server.actions()`. */
export async function openStage({ profiles, countsActions } = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'perdure-bench-'));
  const server = await (countsActions ? startCountingServer : startServer)({ dir, port: 0, ui: false });
  const connect = (taskQueue) => createClient({ address: server.address, namespace: 'default', tls: false, taskQueue });
  const client = await connect();
  const children = new Set();
  // Nothing of the caller's environment is passed on, so no process has a real key or a tracing service.
  const env = { HOME: dir, PERDURE_NO_DOWNLOAD: '1', LANGSMITH_TRACING: 'false', TEMPORAL_ADDRESS: server.address };
  const cleanUp = () => {
    for (const child of children) child.kill('SIGKILL');
    rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  };
  process.once('exit', cleanUp);

  /** `guard` makes a wait fail when the process dies. */
  function launch(name, args, { node = process.execPath, ipc, variables } = {}) {
    const log = join(dir, `${name}.log`);
    const output = openSync(log, 'w');
    const stdio = ['ignore', output, output, ...(ipc ? ['ipc'] : [])];
    const child = spawn(node, args, { cwd: dir, env: { ...env, TASK_QUEUE: name, ...variables }, stdio });
    closeSync(output);
    children.add(child);
    const exited = once(child, 'exit').then(() => children.delete(child));
    const fail = () => Promise.reject(new Error(`${name} exited:\n${readFileSync(log, 'utf8').slice(-3000)}`));
    const guard = (work) => Promise.race([work, exited.then(fail)]);
    return {
      pid: child.pid,
      guard,
      signal: (signal) => child.kill(signal),
      ask(message) {
        if (message) child.send(message);
        return guard(once(child, 'message').then(([answer]) => answer));
      },
      stop() {
        child.kill(profiles ? 'SIGTERM' : 'SIGKILL');
        return exited;
      },
    };
  }

  /** Resolves once the server has seen the worker poll the task queue `name`. */
  async function launchWorker(name, args, options) {
    const profiling = profiles ? ['--cpu-prof', `--cpu-prof-dir=${join(profiles, name)}`] : [];
    const worker = launch(name, [...profiling, ...args], options);
    const request = { namespace: 'default', taskQueue: { name }, taskQueueType: WORKFLOW_QUEUE };
    while (!(await client.temporal.workflowService.describeTaskQueue(request)).pollers.length)
      await worker.guard(sleep(40));
    return worker;
  }

  const mock = launch('mock', [inRoot('bench/compare/mock-model.mjs')], { ipc: true });
  env.MOCK_URL = await mock.ask();
  return {
    server,
    mock,
    temporal: client.temporal,
    connect,
    launch,
    launchWorker,
    async close() {
      await client.close();
      await server.stop();
      process.off('exit', cleanUp);
      cleanUp();
    },
  };
}
