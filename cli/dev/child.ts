// The process that holds the user's code for `perdure dev`: the worker and the console. An edit starts another.
import { encryptionFromEnv, startCodecServer } from '../../client';
import { messageOf } from '../../contracts/rules/text';
import type { Config } from '../../index';
import { findConfig, loadConfig } from '../config';
import { exit, guardStreams } from '../exit';
import { startHttpServer } from '../http-server';
import { ImportError } from '../import-config';
import { consoleToStderr, note, toJson } from '../output';
import { readEnvFile } from '../project';
import { givenAddress, workerLibrary } from '../server';
import { Session } from '../session';
import { createCliWorker, describeLog, type Log } from '../start-worker';
import { type DevFlags, type FromChild, nextMessage, type Settled, type ToChild } from './messages';
import { takeOverRuns } from './take-over';
import { importedFiles, stamp } from './watch';

const tell = (message: FromChild): Promise<unknown> => new Promise((sent) => process.send?.(message, sent));
const hear = <Type extends ToChild['type']>(type: Type) => nextMessage<ToChild, Type>(process, type);

async function load(flags: DevFlags): Promise<Config | undefined> {
  readEnvFile(flags.envFile);
  const blamed: string[] = [];
  try {
    // With another's server, a worker is all that there is to run.
    return await (givenAddress(flags) ? loadConfig(flags) : findConfig(flags));
  } catch (error) {
    if (error instanceof ImportError) blamed.push(error.file);
    throw error;
  } finally {
    await tell({ type: 'read', files: stamp([...importedFiles(), ...blamed]) });
  }
}

async function startWithCodec({ port, uiPort }: DevFlags, config: Config | undefined, settled: Settled) {
  const codec = config?.encryption ?? encryptionFromEnv();
  let ui: string | undefined;
  // The UI's address is known only once it has started, which needs this endpoint.
  const origins = (origin: string): boolean => origin === ui || origin === ui?.replace('127.0.0.1', 'localhost');
  const codecServer =
    codec && (await startCodecServer({ codec, token: settled.codecToken, port: settled.codecPort, origins }));
  const server = await workerLibrary().startServer({ port, uiPort, codecEndpoint: codecServer?.endpoint });
  ui = server.uiUrl;
  return { ...server, codecServer };
}

async function main(): Promise<void> {
  const [loading, serving, stopped] = [hear('load'), hear('serve'), hear('stop')];
  const { flags } = await loading;
  const config = await load(flags);
  await tell({ type: 'loaded' });
  const { settled } = await serving;

  const given = givenAddress(flags);
  const server = given ? undefined : await startWithCodec(flags, config, settled);
  const address = server?.address ?? given ?? '';
  const log: Log = (line) => {
    if (flags.json) note(toJson(line));
    else if (line.level !== 'info' || line.run)
      note([line.time.slice(11, 19), line.level, line.run, describeLog(line)].filter(Boolean).join(' '));
  };
  const workerOn = (taskQueue: string | undefined) =>
    createCliWorker({ agents: [], ...config, address, taskQueue, log, fastHeartbeats: !given });
  const worker = config && (await workerOn(flags.taskQueue));
  const session = await Session.open(flags, { config, server: { address } });
  const http = await startHttpServer(session, {
    port: settled.consolePort,
    token: settled.token,
    temporalUi: server?.uiUrl,
  });
  const portOf = (url: string | undefined): number | undefined => (url ? Number(new URL(url).port) : undefined);
  await tell({
    type: 'serving',
    settled: { ...settled, consolePort: portOf(http.url), codecPort: portOf(server?.codecServer?.url) },
    address,
    ui: server?.uiUrl,
    link: http.link,
    agents: config?.agents.map(({ name }) => name) ?? [],
  });

  const leaving = new AbortController();
  // On a server that others use, such runs are theirs.
  const takingOver = server && config && takeOverRuns(session, workerOn, leaving.signal);
  await Promise.race(worker ? [worker.run(), stopped] : [stopped]);
  leaving.abort();
  const drained = Promise.all([worker?.shutdown(), takingOver]);
  http.close();
  await server?.codecServer?.stop();
  await tell({ type: 'released' });
  await drained;
}

guardStreams();
consoleToStderr();
// A terminal signals both processes. This one stops when it is told to, and dies with its parent.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
main().then(
  () => exit(),
  (error: unknown) => tell({ type: 'failed', message: messageOf(error) }).then(() => exit(1)),
);
