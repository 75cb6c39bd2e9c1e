import type { Command } from 'commander';
import { findConfig, loadConfig } from '../config';
import { interruption } from '../exit';
import { keepHeapSmall } from '../heap';
import { type HttpOptions, startHttpServer } from '../http-server';
import { notBlank, port, queueFlag, repeatable, type ServerFlags, withServerFlags } from '../options';
import { note, printTable, report, toJson } from '../output';
import { reachServer } from '../server';
import { Session } from '../session';
import { createCliWorker, type Log, serveUntil } from '../start-worker';

interface Flags extends ServerFlags, HttpOptions {
  worker?: boolean;
}

export function define(command: Command): void {
  command
    .option('--port <port>', 'the port (default: 8234, else a free one)', port)
    .option('--host <host>', 'where to listen (default: 127.0.0.1)', notBlank)
    .option('--allow-host <name>', 'a host name under which it is reached; may be repeated', repeatable)
    .option('--allow-origin <origin>', 'another site whose pages may call it; may be repeated', repeatable)
    .option('--temporal-ui <url>', "the Temporal UI, for the console's links", notBlank)
    .option('--worker', "also run the config's agents in this process")
    .addOption(queueFlag());
  withServerFlags(command).action(serve);
}

async function serve(flags: Flags): Promise<void> {
  keepHeapSmall();
  const { taskQueue } = flags;
  const stopped = interruption();
  const config = await (flags.worker ? loadConfig(flags) : findConfig(flags));
  const server = await reachServer(flags, flags.worker ? {} : undefined);
  const session = await Session.open(flags, { config, server });
  const log: Log = (line) => note(toJson(line));
  const worker =
    flags.worker && config && (await createCliWorker({ ...config, address: server.address, taskQueue, log }));
  const http = await startHttpServer(session, { ...flags, temporalUi: flags.temporalUi ?? server.uiUrl });
  report(flags, { url: http.url, console: http.link }, () => {
    printTable(['Console', http.link], [['API', `${http.url}/api/openapi.json`]]);
    note(
      `The bearer token is ${http.link === http.url ? 'PERDURE_SERVER_TOKEN' : 'the end of that link. Set PERDURE_SERVER_TOKEN to keep one'}.`,
      'dim',
    );
  });
  await (worker ? serveUntil(worker, stopped, http.close) : stopped);
}
