import type { NativeConnection, WorkerOptions as TemporalWorkerOptions } from '@temporalio/worker';
import { z } from 'zod';
import { createActivities } from '../activities';
import { Prompts } from '../activities/model/prompt-cache';
import { readOwnBlob } from '../activities/tools/own-blob';
import { DeployedAgent } from '../agents/deployed-agent';
import { type OpenAgent, openAgents } from '../agents/open-agents';
import type { Duration } from '../contracts/rules/duration';
import { DEFAULT_TASK_QUEUE } from '../contracts/wire/names';
import { Blobs } from '../temporal/blobs';
import { type ConnectionOptions, resolveConnection } from '../temporal/connection';
import { dataConverterFor, encryptionFromEnv } from '../temporal/encryption';
import { withProjectServer } from '../temporal/find-server';
import { Live } from '../temporal/live-channel';
import { RegisteredAttributes } from '../temporal/search-attributes';
import { duration, type Fields, func, port, settings, text } from '../util/option-schemas';
import { parseOptions } from '../util/options';
import { holdSharedResources } from '../util/shared-resource';
import { stackFrames } from '../util/stack-frames';
import { folderStore } from './blobs/folder-store';
import { CONFIG, type Config } from './config';
import { connect } from './connect';
import { drainOnCrash } from './drain-on-crash';
import { type HealthOptions, type Probes, serveHealth } from './health';
import { Pollers } from './pollers';
import { installRuntime, type LogSink, writeLog } from './runtime';
import { freePort } from './server/ports';
import { openTracing } from './tracing';

/** The options of `createWorker`. */
export interface WorkerOptions extends Config, ConnectionOptions {
  /** Default `perdure`. */
  taskQueue?: string;
  /** How long calls in flight get to finish when the worker stops. Default 20 s. */
  shutdownGrace?: Duration;
  /** How long to keep trying when Temporal does not answer at start-up. Default 0. */
  waitForServer?: Duration;
  /** The signals that stop the worker. Default SIGINT and SIGTERM. */
  signals?: NodeJS.Signals[];
  /**
   * Send heartbeats twice a second, so that live text flows between processes with no Redis. Temporal Cloud bills each
   * heartbeat.
   */
  fastHeartbeats?: boolean;
  /**
   * Serves `/healthz`, `/readyz` and `/metrics`, with no authentication. `/healthz` answers 200 until the worker fails,
   * also while it drains or Temporal is away. `/readyz` does while it polls and Temporal answers within 2 s. A process
   * has one Temporal runtime, set up by its first worker. If that one has no `health`, or you call `Runtime.install`
   * yourself, `/metrics` answers 503.
   */
  health?: HealthOptions;
  /** Takes the log of every worker in this process. Default: JSON lines on stderr. */
  log?: LogSink;
  /** Passed to Temporal's worker for the task queue, over Perdure's own settings. */
  tuning?: Partial<TemporalWorkerOptions>;
}

const OPTIONS = settings({
  ...CONFIG.shape,
  address: z.string().optional(),
  namespace: z.string().optional(),
  tls: z.union([z.boolean(), z.looseObject({})], "must be true, false or Temporal's TLSConfig").optional(),
  apiKey: z.string().optional(),
  taskQueue: text.default(DEFAULT_TASK_QUEUE),
  shutdownGrace: duration().default(20_000),
  waitForServer: duration().default(0),
  signals: z.array(z.string() as z.ZodType<NodeJS.Signals>).default(['SIGINT', 'SIGTERM']),
  fastHeartbeats: z.boolean().optional(),
  health: settings({ port, host: z.string().optional() } satisfies Fields<HealthOptions>).optional(),
  log: func().optional(),
  tuning: z.looseObject({}, "must be an object of options for Temporal's worker").optional(),
} satisfies Fields<WorkerOptions>);

/** What `createWorker` gives. It does nothing until `run` is called. */
export interface Worker {
  readonly healthUrl?: string;
  /**
   * Polls until the worker is stopped, and resolves once it has drained and closed everything. An uncaught exception
   * drains it too, and then ends the process with code 1, unless your program handles `uncaughtException` itself.
   */
  run(): Promise<void>;
  /** Takes no new work, and resolves as `run` does. What outlasts the grace period is retried on another worker. */
  shutdown(): Promise<void>;
}

/** Connects the agents' tools and Temporal. A fault in a definition or a connection is thrown here. */
export async function createWorker(options: WorkerOptions): Promise<Worker> {
  const {
    taskQueue,
    signals,
    waitForServer,
    shutdownGrace: shutdownGraceTime,
  } = parseOptions(OPTIONS, options, 'createWorker');
  const { encryption = encryptionFromEnv(), onApproval, onWait, onError } = options;
  const { namespace, ...target } = resolveConnection(await withProjectServer(options));
  // A cause may quote a run.
  const warn = (message: string, cause?: unknown): void =>
    writeLog(options.log, 'WARN', message, { error: encryption ? undefined : cause });
  const logCrash = (error: unknown): void => {
    const meta = { error: encryption ? undefined : error, stack: stackFrames(error) };
    writeLog(options.log, 'ERROR', 'Nothing caught an exception. The worker drains, and then exits', meta);
  };

  const closers: (() => unknown)[] = [];
  const close = async (): Promise<void> => {
    for (const closer of closers.splice(0).reverse()) await closer();
  };
  try {
    const tracing = options.tracing && openTracing(options.tracing, warn);
    closers.push(() => tracing?.close());
    const release = holdSharedResources();
    closers.push(() => release((error) => warn('A shared resource could not be closed', error)));
    const open = await openAgents(options.agents, { warn });
    closers.push(open.close);
    const blobs = new Blobs(options.blobs ?? folderStore(), namespace, encryption, (message, error) =>
      writeLog(options.log, 'ERROR', message, { error }),
    );
    const deploy = (agent: OpenAgent) => new DeployedAgent(agent, { loadBlob: (id) => readOwnBlob(blobs, id), warn });
    const agents = new Map(open.agents.map((each) => [each.agent.name, deploy(each)]));
    // Just before connecting: the runtime keeps the process alive until a connection closes or fails.
    const metricsAt = installRuntime(options.log, options.health && `127.0.0.1:${await freePort()}`);
    const connection = await connect(target, waitForServer, warn);
    closers.push(() => connection.close());

    const live = new Live(options.live, encryption);
    closers.push(() => live.close());
    const activities = createActivities({
      agents,
      async refresh(name) {
        const changed = await open.refresh(name);
        if (changed) await pollers.serve(agents.set(name, deploy(changed)).values());
      },
      blobs,
      live,
      fastHeartbeats: Boolean(options.fastHeartbeats),
      prompts: new Prompts(),
      attributes: new RegisteredAttributes(),
      encrypted: Boolean(encryption),
      tracer: tracing?.tracer,
      onApproval,
      onWait,
      onError,
    });
    const dataConverter = dataConverterFor(encryption);
    const pollers: Pollers = new Pollers(
      { connection, namespace, taskQueue, activities, dataConverter, shutdownGraceTime },
      options.tuning ?? {},
    );
    const health = options.health && (await serveHealth(options.health, probes(pollers, connection, metricsAt)));
    closers.push(() => health?.close());
    await pollers.serve(agents.values());
    return { healthUrl: health?.url, ...lifecycle(pollers, signals, close, logCrash) };
  } catch (error) {
    await close();
    throw error;
  }
}

function lifecycle(
  pollers: Pollers,
  signals: NodeJS.Signals[],
  close: () => Promise<void>,
  logCrash: (error: unknown) => void,
): Omit<Worker, 'healthUrl'> {
  const stop = (): void => pollers.stop();
  const poll = async (): Promise<void> => {
    // `once`, so that a second signal kills the process as usual.
    for (const signal of signals) process.once(signal, stop);
    const forgetCrashes = drainOnCrash((error) => {
      logCrash(error);
      stop();
      return run();
    });
    try {
      await pollers.run();
    } finally {
      forgetCrashes();
      for (const signal of signals) process.off(signal, stop);
      await close();
    }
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

function probes(pollers: Pollers, connection: NativeConnection, metricsAt: string | undefined): Probes {
  return {
    '/healthz'() {
      if (pollers.states.includes('FAILED')) throw new Error('The worker has failed.');
      return 'ok\n';
    },
    async '/readyz'() {
      if (!pollers.states.length || pollers.states.some((state) => state !== 'RUNNING'))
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
