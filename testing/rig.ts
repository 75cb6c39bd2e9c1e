import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Client, createClient, type RunHandle, type RunResult, type StartOptions } from '../client';
import { type Agent, folderStore, type Model } from '../index';
import {
  createWorker,
  type LogLine,
  type ServerOptions,
  startServer,
  type Worker,
  type WorkerOptions,
} from '../worker';
import type { ScriptedModel } from './scripted-model';

export interface RigRunOptions extends Partial<StartOptions> {
  /** Answers in place of the agent's model. */
  model?: Model;
  /** For the worker, such as `onApproval` or more `agents`. */
  worker?: Partial<WorkerOptions>;
}

/** A run on a worker and a task queue of its own. */
export interface RigRun<Output> {
  run: RunHandle<Output>;
  client: Client;
  /** Waits for the ending, and throws if a scripted model was not played exactly. */
  finish(): Promise<RunResult<Output>>;
  /** Stops the worker and starts another with this release of the agent. */
  deploy(agent: Agent): Promise<void>;
}

/** A real Temporal server in a temporary folder, on which agents run with their real tools. */
export interface Rig {
  readonly address: string;
  /** What the workers have logged. */
  readonly log: LogLine[];
  /** Runs an agent to its end. */
  run<Output>(agent: Agent<string, Output>, options?: RigRunOptions): Promise<RunResult<Output>>;
  /** Starts a run that the test will steer. Its worker lives until `reset` or `close`. */
  start<Output>(agent: Agent<string, Output>, options?: RigRunOptions): Promise<RigRun<Output>>;
  /** Stops every worker and keeps the server. */
  reset(): Promise<void>;
  close(): Promise<void>;
}

export async function startRig(options: Pick<ServerOptions, 'download' | 'searchAttributes'> = {}): Promise<Rig> {
  const dir = await mkdtemp(join(tmpdir(), 'perdure-rig-'));
  const server = await startServer({ ...options, dir, port: 0, ui: false });
  // Stated in full, so that TEMPORAL_* variables meant for another server have no say.
  const connection = { address: server.address, namespace: 'default', tls: false };
  const log: LogLine[] = [];
  const open = new Set<() => Promise<void>>();

  async function start<Output>(
    given: Agent<string, Output>,
    { model, worker: more, task = 'Go.', ...run }: RigRunOptions = {},
  ) {
    const taskQueue = `rig-${randomUUID()}`;
    const played = new Set<Model>();
    let worker: Worker | undefined;
    const deploy = async (release: Agent): Promise<void> => {
      await worker?.shutdown();
      const agents = [model ? withModel(release, model) : release, ...(more?.agents ?? [])];
      for (const each of agents.flatMap(({ models }) => models)) played.add(each);
      const defaults = {
        blobs: folderStore(join(dir, 'blobs')),
        shutdownGrace: 0,
        signals: [],
        log: (line: LogLine) => log.push(line),
      };
      worker = await createWorker({ ...connection, ...defaults, ...more, agents, taskQueue });
      // A failure surfaces from `shutdown`.
      worker.run().catch(() => undefined);
    };
    const client = await createClient({ ...connection, taskQueue, encryption: more?.encryption });
    const stop = async (): Promise<void> => {
      open.delete(stop);
      await worker?.shutdown();
      await client.close();
    };
    open.add(stop);
    await deploy(given);
    const handle = (await client.start(given.name, { ...run, task })) as RunHandle<Output>;
    const finish = async (): Promise<RunResult<Output>> => {
      const result = await handle.result();
      for (const each of played) (each as Partial<ScriptedModel>).assertDone?.();
      return result;
    };
    return { run: handle, client, finish, deploy, stop };
  }

  const reset = async (): Promise<void> => void (await Promise.all([...open].map((stop) => stop())));
  return {
    address: server.address,
    log,
    start,
    async run(agent, runOptions) {
      const { finish, stop } = await start(agent, runOptions);
      return finish().finally(stop);
    },
    reset,
    async close() {
      await reset();
      await server.stop();
      await rm(dir, { recursive: true, force: true });
    },
  };
}

/** The agent with `model` in place of every one of its own, so that a test can reach no real provider through it. */
function withModel(agent: Agent, model: Model): Agent {
  const { onInvalidCall } = agent.plan;
  const repairs = typeof onInvalidCall === 'object' ? { repairWith: model.spec } : onInvalidCall;
  return { ...agent, models: [model], plan: { ...agent.plan, models: [model.spec], onInvalidCall: repairs } };
}
