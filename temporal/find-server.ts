// Joins an embedded server that is running, through the process that keeps it.
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { DATA_FOLDER, findProject } from '../util/find-project';
import type { ConnectionOptions } from './connection';
import { reachKeeper } from './keeper-claims';

export const LOOPBACK = '127.0.0.1';

/** The one line that a keeper sends to a user. A connection that closes without it means "try again". */
export type Greeting = { port: number; uiPort?: number; pid: number; codecEndpoint?: string } | { error: string };

/** A Temporal development server that is running for a folder. */
export interface EmbeddedServer {
  address: string;
  uiUrl?: string;
  pid: number;
  /** Gives up this use of the server, as exiting does. For the last user it resolves once the server has exited. */
  stop(): Promise<void>;
}

/** Joins the folder's server if it is running, and never starts one. Call `stop()` when done, as with `startServer`. */
export async function findServer(dir: string = DATA_FOLDER): Promise<EmbeddedServer | undefined> {
  const keeper = existsSync(dir) ? await reachKeeper(dir) : undefined;
  return keeper && (await joinKeeper(keeper))?.server;
}

/** Where no address is set, fills in that of the project's embedded server, if it is running. */
export async function withProjectServer<Options extends ConnectionOptions>(options: Options): Promise<Options> {
  const project = options.address || process.env.TEMPORAL_ADDRESS ? undefined : findProject();
  const server = project && (await findServer(join(project, DATA_FOLDER)));
  if (!server) return options;
  await server.stop();
  return { ...options, address: server.address };
}

/** `undefined` when the keeper was on its way out, or lost the folder to another. */
export async function joinKeeper(
  keeper: Socket,
): Promise<{ server: EmbeddedServer; running: Exclude<Greeting, { error: string }> } | undefined> {
  const closed = new Promise<undefined>((done) => keeper.on('error', () => {}).once('close', () => done(undefined)));
  const greeted = new Promise<Greeting>((done) => {
    let line = '';
    keeper.setEncoding('utf8').on('data', (text) => {
      line += text;
      if (line.endsWith('\n')) done(JSON.parse(line));
    });
  });
  const stop = (): Promise<void> => {
    keeper.ref().end();
    return closed;
  };
  const running = await Promise.race([greeted, closed]);
  if (!running) return undefined;
  if ('error' in running) {
    await stop();
    throw new Error(`The embedded Temporal server did not start. ${running.error}`);
  }
  keeper.unref();
  const uiUrl = running.uiPort ? `http://${LOOPBACK}:${running.uiPort}` : undefined;
  return { running, server: { address: `${LOOPBACK}:${running.port}`, uiUrl, pid: running.pid, stop } };
}
