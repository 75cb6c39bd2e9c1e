import {
  NativeConnection,
  type Worker as TemporalWorker,
  type WorkerOptions as TemporalWorkerOptions,
} from '@temporalio/worker';
import { createActivities } from '../activities';
import { Blobs } from '../activities/blobs';
import { Prompts } from '../activities/prompts';
import { DeployedAgent } from '../agents/deployed-agent';
import { openAgents } from '../agents/open-agents';
import { type Duration, toMs } from '../contracts/duration';
import { DEFAULT_TASK_QUEUE } from '../contracts/names';
import { refuseUnknownSettings } from '../contracts/settings';
import { messageOf } from '../contracts/text';
import { type ConnectionOptions, resolveConnection, unreachable } from '../temporal/connection';
import { dataConverterFor, encryptionFromEnv } from '../temporal/encryption';
import { folderStore } from './blobs/folder-store';
import type { Config } from './config';
import { type HealthOptions, type Probes, serveHealth } from './health';
import { createPollers } from './pollers';
import { installRuntime, type LogSink, logWarning } from './runtime';
import { freePort } from './server/ports';
import { openTracing } from './tracing';

export interface WorkerOptions extends Config, ConnectionOptions {
  /** Default `perdure`. */
  taskQueue?: string;
  /** How long calls in flight get to finish when the worker stops. Default 20 s. */
  shutdownGrace?: Duration;
  /** The signals that stop the worker. Default SIGINT and SIGTERM. */
  signals?: NodeJS.Signals[];
  /** Serves `/healthz`, `/readyz` and `/metrics`. */
  health?: HealthOptions;
  /** Takes the log of every worker in this process. Default: JSON lines on stderr. */
  log?: LogSink;
  /** Passed to Temporal's worker for the task queue, over Perdure's own settings. */
  tuning?: Partial<TemporalWorkerOptions>;
}

const SETTINGS = [
  ...['agents', 'blobs', 'encryption', 'tracing', 'onApproval', 'address', 'namespace', 'tls', 'apiKey'],
  ...['taskQueue', 'shutdownGrace', 'signals', 'health', 'log', 'tuning'],
];

export interface Worker {
  readonly healthUrl?: string;
  /** Polls until the worker is stopped, and resolves once it has drained and closed everything. */
  run(): Promise<void>;
  /** Takes no new work, and resolves as `run` does. What outlasts the grace period is retried on another worker. */
  shutdown(): Promise<void>;
}

/** Connects the agents' tools and Temporal. A fault in a definition or a connection is thrown here. */
export async function createWorker(options: WorkerOptions): Promise<Worker> {
  refuseUnknownSettings(options, SETTINGS, 'createWorker');
  const {
    taskQueue = DEFAULT_TASK_QUEUE,
    encryption = encryptionFromEnv(),
    signals = ['SIGINT', 'SIGTERM'],
    onApproval,
  } = options;
  const shutdownGraceTime = toMs(options.shutdownGrace ?? '20s', 'shutdownGrace');
  const { namespace, ...settings } = resolveConnection(options);
  // A cause may quote a run.
  const warn = (message: string, cause?: unknown): void =>
    logWarning(options.log, message, encryption ? undefined : cause);

  const closers: (() => unknown)[] = [];
  const close = async (): Promise<void> => {
    for (const closer of closers.splice(0).reverse()) await closer();
  };
  try {
    const tracing = options.tracing && openTracing(options.tracing, warn);
    closers.push(() => tracing?.close());
    const open = await openAgents(options.agents, { warn });
    closers.push(open.close);
    const blobs = new Blobs(options.blobs ?? folderStore(), namespace, encryption);
    const agents = new Map(
      open.agents.map((each) => [each.agent.name, new DeployedAgent(each, { loadBlob: (id) => blobs.get(id), warn })]),
    );
    // Just before connecting: the runtime keeps the process alive until a connection closes or fails.
    const metricsAt = installRuntime(options.log, options.health && `127.0.0.1:${await freePort()}`);
    const connection = await NativeConnection.connect(settings).catch((error: unknown) => {
      throw unreachable(
        settings.address,
        /ConnectionRefused/.test(messageOf(error)) ? 'connection refused' : messageOf(error),
      );
    });
    closers.push(() => connection.close());

    let pollers: TemporalWorker[] = [];
    const health =
      options.health &&
      (await serveHealth(
        options.health,
        probes(() => pollers, connection, metricsAt),
      ));
    closers.push(() => health?.close());
    const activities = createActivities({
      agents,
      blobs,
      prompts: new Prompts(),
      encrypted: Boolean(encryption),
      tracer: tracing?.tracer,
      onApproval,
    });
    const dataConverter = dataConverterFor(encryption);
    pollers = await createPollers(
      agents.values(),
      { connection, namespace, taskQueue, activities, dataConverter, shutdownGraceTime },
      options.tuning ?? {},
    );
    return { healthUrl: health?.url, ...lifecycle(pollers, signals, close) };
  } catch (error) {
    await close();
    throw error;
  }
}

function lifecycle(
  pollers: TemporalWorker[],
  signals: NodeJS.Signals[],
  close: () => Promise<void>,
): Omit<Worker, 'healthUrl'> {
  const stop = (): void => {
    for (const poller of pollers) if (poller.getState() === 'RUNNING') poller.shutdown();
  };
  const poll = async (): Promise<void> => {
    // `once`, so that a second signal kills the process as usual.
    for (const signal of signals) process.once(signal, stop);
    const results = await Promise.allSettled(pollers.map((poller) => poller.run().finally(stop)));
    for (const signal of signals) process.off(signal, stop);
    await close();
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  };
  let running: Promise<void> | undefined;
  const run = (): Promise<void> => {
    running ??= poll();
    return running;
  };
  return {
    run,
    shutdown() {
      // Temporal frees a worker only through its `run`.
      const done = run();
      stop();
      return done;
    },
  };
}

function probes(pollers: () => TemporalWorker[], connection: NativeConnection, metricsAt: string | undefined): Probes {
  const states = (): string[] => pollers().map((poller) => poller.getState());
  return {
    '/healthz'() {
      if (states().includes('FAILED')) throw new Error('The worker has failed.');
      return 'ok\n';
    },
    async '/readyz'() {
      if (!states().length || states().some((state) => state !== 'RUNNING'))
        throw new Error('The worker is not polling.');
      await connection
        .withDeadline(Date.now() + 2000, () => connection.workflowService.getSystemInfo({}))
        .catch(() => {
          throw new Error('Temporal does not answer.');
        });
      return 'ok\n';
    },
    async '/metrics'() {
      if (!metricsAt)
        throw new Error(
          "This process set up Temporal's runtime before this worker, so its metrics go where that says.",
        );
      return (await fetch(`http://${metricsAt}/metrics`)).text();
    },
  };
}
