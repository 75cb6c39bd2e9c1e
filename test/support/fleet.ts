// Real `perdure worker` processes and a real Temporal server, to be killed and paused. Only the model is scripted.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, createClient } from 'perdure/client';
import { startServer } from 'perdure/worker';
import { type MockApi, type MockRequest, type Script, type ScriptLog, startMockApi } from './mock-api';
import { type Host, startOutside } from './outside';

export interface FleetOptions {
  /** The workers' config, built from outside-tools.mjs. */
  config: string;
  model: Script;
  host?: Host;
  /** The built package that the workers run. Default: this one. */
  packageDir?: string;
  /** More arguments for `perdure worker`. */
  args?: string[];
}

export interface FleetWorker {
  readonly pid: number;
  /** Resolves once it polls. */
  readonly ready: Promise<void>;
  /** Its exit code, or the signal that ended it. */
  readonly exited: Promise<number | string>;
  signal(name: NodeJS.Signals): void;
  kill(): Promise<unknown>;
  log(): string;
}

export interface Fleet {
  readonly client: Client;
  readonly model: ScriptLog;
  /** Those that are alive, by process id. */
  readonly workers: ReadonlyMap<number, FleetWorker>;
  readonly api: MockApi;
  readonly address: string;
  /** Starts a worker in a new, empty folder. */
  addWorker(own?: Pick<FleetOptions, 'config' | 'packageDir'>): FleetWorker;
  killServer(): Promise<void>;
  /** Starts the server again, with its database and its address. */
  restartServer(): Promise<void>;
  close(): Promise<void>;
}

export const PACKAGE_DIR = join(__dirname, '../..');
const TASK_QUEUE = 'fleet';
const WORKFLOW_QUEUE = 1;

/** The worker that made a request of the model. */
export const senderOf = ({ headers }: MockRequest): number => Number(headers.authorization?.split('-')[1]);

export async function startFleet(options: FleetOptions): Promise<Fleet> {
  const { host = () => null, args = [] } = options;
  const dir = mkdtempSync(join(tmpdir(), 'perdure-fleet-'));
  const serve = (port: number) => startServer({ dir: join(dir, 'server'), port, ui: false, download: false });
  let server = await serve(0);
  const { address } = server;
  const [api, outside] = await Promise.all([startMockApi(), startOutside(host)]);
  const client = await createClient({ address, namespace: 'default', tls: false, taskQueue: TASK_QUEUE });
  const workers = new Map<number, FleetWorker>();
  // Paused workers too, should this process end before `close`.
  const killAll = (): void => {
    for (const worker of workers.values()) worker.signal('SIGKILL');
  };
  process.once('exit', killAll);

  async function polls(pid: number): Promise<boolean> {
    const request = { namespace: 'default', taskQueue: { name: TASK_QUEUE }, taskQueueType: WORKFLOW_QUEUE };
    const found = await client.temporal.workflowService.describeTaskQueue(request).catch(() => undefined);
    return Boolean(found?.pollers.some(({ identity }) => identity?.startsWith(`${pid}@`)));
  }

  function addWorker({
    config,
    packageDir = PACKAGE_DIR,
  }: Pick<FleetOptions, 'config' | 'packageDir'> = options): FleetWorker {
    const cwd = mkdtempSync(join(dir, 'worker-'));
    const logFile = join(cwd, 'worker.log');
    const output = openSync(logFile, 'w');
    const command = [join(packageDir, 'dist/cli/main.js'), 'worker', '--config', config, '--task-queue', TASK_QUEUE];
    const child = spawn(process.execPath, [...command, ...args], {
      cwd,
      stdio: ['ignore', output, output],
      env: {
        HOME: cwd,
        PERDURE_NO_DOWNLOAD: '1',
        TEMPORAL_ADDRESS: address,
        MOCK_API_URL: api.url,
        OUTSIDE_URL: outside.url,
      },
    });
    closeSync(output);
    const pid = child.pid as number;
    const log = (): string => readFileSync(logFile, 'utf8');
    const exited = once(child, 'exit').then(([code, signal]): number | string => {
      workers.delete(pid);
      return code ?? signal;
    });
    const ready = (async () => {
      for (; !(await polls(pid)); await sleep(200))
        if (!workers.has(pid)) throw new Error(`A worker exited before it polled:\n${log()}`);
    })();
    // Not every caller waits for it.
    ready.catch(() => undefined);
    const signal = (name: NodeJS.Signals): void => void child.kill(name);
    const kill = (): Promise<unknown> => {
      signal('SIGKILL');
      return exited;
    };
    const worker = { pid, ready, exited, signal, kill, log };
    workers.set(pid, worker);
    return worker;
  }

  return {
    client,
    api,
    address,
    model: api.script('mock', options.model),
    workers,
    addWorker,
    async killServer() {
      process.kill(server.pid, 'SIGKILL');
      await server.stop();
    },
    async restartServer() {
      server = await serve(Number(address.split(':')[1]));
    },
    async close() {
      process.off('exit', killAll);
      await Promise.all([...workers.values()].map((worker) => worker.kill()));
      outside.close();
      await Promise.all([client.close(), api.close(), server.stop()]);
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
