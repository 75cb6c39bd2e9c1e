import type { Command } from 'commander';
import { loadConfig } from '../config';
import { interruption } from '../exit';
import { keepHeapSmall } from '../heap';
import { addressFlag, configFlag, duration, port, queueFlag, type ServerFlags } from '../options';
import { note, toJson } from '../output';
import { givenAddress, reachServer } from '../server';
import { createCliWorker, type Log, logLine, serveUntil } from '../start-worker';

interface Flags extends ServerFlags {
  healthPort?: number;
  healthHost?: string;
  grace?: number;
  wait?: number;
  fastHeartbeats?: boolean;
}

export function define(command: Command): void {
  command
    .addOption(queueFlag())
    .option('--health-port <port>', 'serve /healthz, /readyz and /metrics', port)
    .option('--health-host <host>', 'where to serve them (default: 127.0.0.1)')
    .option('--grace <duration>', 'how long calls in flight get to finish after SIGTERM (default: 20s)', duration)
    .option('--wait <duration>', 'how long to keep trying when Temporal does not answer at start-up', duration)
    .option('--fast-heartbeats', "beat twice a second, for live text with no Redis (default on this folder's server)")
    .addOption(addressFlag())
    .addOption(configFlag())
    .action(work);
}

const log: Log = (line) => note(toJson(line));

async function work(flags: Flags): Promise<void> {
  const { taskQueue, healthPort, healthHost, grace, wait } = flags;
  if (healthHost && healthPort === undefined) throw new Error('--health-host needs --health-port.');
  keepHeapSmall();
  const stopped = interruption();
  const prepare = async () => {
    const config = await loadConfig(flags);
    const { address } = await reachServer(flags);
    const health = healthPort === undefined ? undefined : { port: healthPort, host: healthHost };
    const worker = await createCliWorker({
      ...config,
      address,
      taskQueue,
      health,
      fastHeartbeats: flags.fastHeartbeats || !givenAddress(flags),
      shutdownGrace: grace,
      waitForServer: wait,
      log,
    });
    const agents = config.agents.map(({ name }) => name);
    log(logLine('info', 'Worker ready', { address, taskQueue, agents, health: worker.healthUrl }));
    return worker;
  };
  const worker = await Promise.race([prepare(), stopped]);
  // Stopped before it took any work.
  if (typeof worker === 'number') return;
  await serveUntil(worker, stopped, () => log(logLine('info', 'Draining')));
}
