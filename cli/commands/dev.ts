import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import { encryptionFromEnv, startCodecServer } from '../../client';
import type { Config } from '../../index';
import type { EmbeddedServer } from '../../worker';
import { findConfig, loadConfig } from '../config';
import { interruption } from '../exit';
import { port, queueFlag, type ServerFlags, withServerFlags } from '../options';
import { note, printTable, report, toJson } from '../output';
import { givenAddress, workerLibrary } from '../server';
import { createCliWorker, describeLog, type Log, serveUntil } from '../start-worker';

interface Flags extends ServerFlags {
  port?: number;
  uiPort?: number;
}

export function define(command: Command): void {
  command
    .option('--port <port>', "the server's port (default: the last one, else 7233, else a free one)", port)
    .option('--ui-port <port>', "the UI's port (default: the last one, else 8233, else a free one)", port)
    .addOption(queueFlag());
  withServerFlags(command).action(dev);
}

async function dev(flags: Flags): Promise<void> {
  const { taskQueue } = flags;
  const given = givenAddress(flags);
  if (given && (flags.port ?? flags.uiPort) !== undefined)
    throw new Error(`No server is started while an address is set (${given}). Unset it, or name no port.`);
  // With another's server, a worker is all that there is to run.
  const config = await (given ? loadConfig(flags) : findConfig(flags));
  const server = given ? undefined : await startWithCodec(flags, config);
  const address = server?.address ?? given;
  const log: Log = (line) => {
    if (flags.json) note(toJson(line));
    else if (line.level !== 'info' || line.run)
      note([line.time.slice(11, 19), line.level, line.run, describeLog(line)].filter(Boolean).join(' '));
  };
  const worker = config && (await createCliWorker({ ...config, address, taskQueue, log }));
  const stopped = interruption();

  const agents = config?.agents.map(({ name }) => name) ?? [];
  report(flags, { address, ui: server?.uiUrl, taskQueue, agents }, () => {
    const work = worker
      ? `${agents.join(', ')} on the task queue ${taskQueue}`
      : 'none, since there is no config. "perdure init" makes one.';
    printTable(['Temporal', address ?? ''], [...(server?.uiUrl ? [['UI', server.uiUrl]] : []), ['Worker', work]]);
    note('Ctrl-C stops. Open runs go on at the next start.', 'dim');
  });
  // Nothing else keeps a process with no worker alive.
  setInterval(() => {}, 2 ** 30);
  await (worker
    ? serveUntil(worker, stopped, () => note('Letting calls in flight finish. Ctrl-C again stops at once.'))
    : stopped);
  await server?.stop();
}

async function startWithCodec({ port, uiPort }: Flags, config: Config | undefined): Promise<EmbeddedServer> {
  const codec = config?.encryption ?? encryptionFromEnv();
  let ui: string | undefined;
  // The UI's address is known only once it has started, which needs this endpoint.
  const origins = (origin: string): boolean => origin === ui || origin === ui?.replace('127.0.0.1', 'localhost');
  const codecServer = codec && (await startCodecServer({ codec, token: randomUUID(), origins }));
  const server = await workerLibrary().startServer({ port, uiPort, codecEndpoint: codecServer?.endpoint });
  ui = server.uiUrl;
  return server;
}
