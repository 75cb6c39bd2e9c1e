import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Client, createClient, type RunHandle, type RunResult, type StartOptions } from '../client';
import { type Agent, folderStore, type Model } from '../index';
import { refuseUnknownSettings } from '../util/options';
import {
  createWorker,
  type LogLine,
  type ServerOptions,
  startServer,
  type Worker,
  type WorkerOptions,
} from '../worker';
import { type Fault, Faults, silenceWhen } from './faults';
import { notingIn, type RanCall } from './ran-calls';
import { type Models, rewire } from './rewire';
import type { ScriptedModel } from './scripted-model';
import { WaitPlayer, type WaitScript } from './wait-script';

/** The options of `rig.run` and `rig.start`: those of `client.start`, and the test's own. */
export interface RigRunOptions extends Partial<StartOptions> {
  /**
   * Answers in place of every model of the agent and its sub-agents. Give `{ name: model }` to script each agent on its
   * own: one that is left out then fails the test if it is started. The lexical router replaces any other. A tool with
   * a `taskQueue` then runs on the rig's worker too. To test a router, put the scripted model in the agent and leave
   * this out.
   */
  model?: Models;
  /** Each must strike, or the test fails. */
  faults?: Fault[];
  /** Ends the run's waits. Each step must be used, or the test fails. */
  waits?: WaitScript;
  /** For the worker, such as `onApproval` or more `agents`. */
  worker?: Partial<WorkerOptions>;
}

/** A run on a worker and a task queue of its own. */
export interface RigRun<Output> {
  run: RunHandle<Output>;
  client: Client;
  /** What has run so far, in sub-agents too, oldest first. */
  calls: RanCall[];
  /** Waits for the ending, and throws if a script or a recording was not played exactly, or a fault never struck. */
  finish(): Promise<RunResult<Output>>;
  /** Stops the worker and starts another with this release of the agent. */
  deploy(agent: Agent): Promise<void>;
}

/** A real Temporal server in a temporary folder, on which agents run with their real tools. */
export interface Rig {
  readonly address: string;
  /** What the workers have logged. */
  readonly log: LogLine[];
  /**
   * Runs an agent to its end. It fails with a hint on a wait that has had no step for 5 s, unless that ends by itself
   * within a minute or the worker has `onApproval` or `onWait`.
   */
  run<Output>(agent: Agent<string, Output>, options?: RigRunOptions): Promise<RunResult<Output> & { calls: RanCall[] }>;
  /** Starts a run that the test will steer. Its worker lives until `reset` or `close`. */
  start<Output>(agent: Agent<string, Output>, options?: RigRunOptions): Promise<RigRun<Output>>;
  /** Stops every worker and keeps the server. */
  reset(): Promise<void>;
  close(): Promise<void>;
}

/** Starts a Temporal server in a temporary folder, on which to run agents. It ignores TEMPORAL_ADDRESS. */
export async function startRig(options: Pick<ServerOptions, 'download' | 'searchAttributes'> = {}): Promise<Rig> {
  refuseUnknownSettings(options, ['download', 'searchAttributes'], 'startRig');
  const dir = await mkdtemp(join(tmpdir(), 'perdure-rig-'));
  const server = await startServer({ ...options, dir, port: 0, ui: false });
  // Stated in full, so that TEMPORAL_* variables meant for another server have no say.
  const connection = { address: server.address, namespace: 'default', tls: false };
  const log: LogLine[] = [];
  const defaults = {
    blobs: folderStore(join(dir, 'blobs')),
    shutdownGrace: 0,
    fastHeartbeats: true,
    signals: [],
    log: (line: LogLine) => log.push(line),
  };
  const open = new Set<() => Promise<void>>();

  async function start<Output>(
    given: Agent<string, Output>,
    { model, faults: planned = [], waits, worker: more, task = 'Go.', ...run }: RigRunOptions = {},
    isUnattended = false,
  ) {
    if (!given?.name) throw new Error('The rig needs an agent made by defineAgent. Check the import that gives it.');
    const taskQueue = `rig-${randomUUID()}`;
    const played = new Set<Model>();
    const faults = new Faults(planned);
    const calls: RanCall[] = [];
    const noting = notingIn(calls);
    let worker: Worker | undefined;
    let deployed: Promise<void> = Promise.resolve();

    const launch = async (release: Agent): Promise<void> => {
      let dead = false;
      const crash = (): void => {
        if (!dead && open.has(stop)) deploy(release).catch((error: unknown) => broken.abort(error));
        dead = true;
      };
      const agents = rewire([release, ...(more?.agents ?? [])], model, (tool) => faults.inject(noting(tool), crash));
      for (const each of agents.flatMap(({ models }) => models)) played.add(each);
      const own = more?.tuning?.interceptors;
      const interceptors = { ...own, activity: [silenceWhen(() => dead), ...(own?.activity ?? [])] };
      const tuning = { ...more?.tuning, interceptors };
      await worker?.shutdown();
      worker = await createWorker({ ...connection, ...defaults, ...more, agents, taskQueue, tuning });
      // A failure surfaces from `shutdown`.
      worker.run().catch(() => undefined);
    };
    // One at a time, since a crash deploys while the test goes on.
    const deploy = (release: Agent): Promise<void> => {
      const next = deployed.then(() => launch(release));
      deployed = next.catch(() => undefined);
      return next;
    };
    const broken = new AbortController();
    const stopping = new AbortController();
    const player = new WaitPlayer(waits, isUnattended && !more?.onApproval && !more?.onWait);
    let playing: Promise<void> | undefined;
    const client = await createClient({
      ...connection,
      taskQueue,
      encryption: more?.encryption,
      blobs: more?.blobs ?? defaults.blobs,
      live: more?.live,
    });
    const stop = async (): Promise<void> => {
      open.delete(stop);
      stopping.abort();
      await playing;
      await deployed;
      await worker?.shutdown();
      await client.close();
    };
    open.add(stop);
    await deploy(given);
    const handle = (await client.start(given.name, { ...run, task })) as RunHandle<Output>;
    playing = player.play(handle, stopping.signal).catch((error: unknown) => broken.abort(error));
    const finish = async (): Promise<RunResult<Output>> => {
      const result = await handle.result({ signal: broken.signal });
      for (const each of played) (each as Partial<ScriptedModel>).assertDone?.();
      faults.assertDone();
      player.assertDone();
      return result;
    };
    return { run: handle, client, calls, finish, deploy, stop };
  }

  const reset = async (): Promise<void> => void (await Promise.all([...open].map((stop) => stop())));
  return {
    address: server.address,
    log,
    start: (agent, runOptions) => start(agent, runOptions),
    async run(agent, runOptions) {
      const { calls, finish, stop } = await start(agent, runOptions, true);
      // Not enumerable, so that the result still equals a plain one.
      return Object.defineProperty(Object.assign(await finish().finally(stop), { calls }), 'calls', {
        enumerable: false,
      });
    },
    reset,
    async close() {
      await reset();
      await server.stop();
      await rm(dir, { recursive: true, force: true });
    },
  };
}
