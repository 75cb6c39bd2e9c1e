import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { makeDataFolder } from '../data-folder.js';
import { reachKeeper } from './claims.js';
import { type FindCliOptions, findTemporalCli } from './find-cli.js';
import type { Greeting } from './keeper.js';
import type { Settings } from './launch.js';
import { LOOPBACK } from './ports.js';

export interface ServerOptions extends FindCliOptions {
  /** Holds the database. Default `.perdure`. */
  dir?: string;
  /** By default the port that this folder had last, else 7233, else a free one. 0 asks for a free one. */
  port?: number;
  /** Chosen like `port`, with 8233 beside 7233. */
  uiPort?: number;
  ui?: boolean;
  /** Whether to register the attributes by which the UI filters runs. Default true. */
  searchAttributes?: boolean;
  /** The URL of a codec server, through which the UI shows encrypted payloads. */
  codecEndpoint?: string;
}

export interface EmbeddedServer {
  address: string;
  uiUrl?: string;
  pid: number;
  /** Gives up this use of the server, as exiting does. For the last user it resolves once the server has exited. */
  stop(): Promise<void>;
}

const JOIN_TRIES = 50;

/** Starts the folder's Temporal server, or joins the one that is running. It runs until its last user is gone. */
export async function startServer(options: ServerOptions = {}): Promise<EmbeddedServer> {
  const { port, uiPort, ui = true, searchAttributes = true, codecEndpoint, log = console.error } = options;
  for (const [name, value] of Object.entries({ port, uiPort })) {
    if (value !== undefined && !(Number.isInteger(value) && value >= 0 && value < 65_536)) {
      throw new Error(`${name} must be a whole number from 0 to 65535, not ${value}.`);
    }
  }
  const dir = resolve(options.dir ?? '.perdure');
  await makeDataFolder(dir);
  for (let tries = 0; tries < JOIN_TRIES; tries++) {
    const keeper =
      (await reachKeeper(dir)) ??
      spawnKeeper({ cli: await findTemporalCli(options), dir, port, uiPort, ui, searchAttributes, codecEndpoint });
    const joined = await enter(keeper);
    if (!joined) {
      await sleep(50);
      continue;
    }
    const { server, running } = joined;
    if (port && port !== running.port) {
      await server.stop();
      throw new Error(`The server for ${dir} is already running at ${server.address}. Name no port, or stop it first.`);
    }
    if (codecEndpoint && codecEndpoint !== running.codecEndpoint) {
      log('The server was already running, so its UI does not use this codec endpoint.');
    }
    return server;
  }
  throw new Error(`The Temporal server for ${dir} kept exiting. See temporal.log in that folder.`);
}

/** Joins the folder's server if it is running, and never starts one. Call `stop()` when done, as with `startServer`. */
export async function findServer(dir: string = '.perdure'): Promise<EmbeddedServer | undefined> {
  const keeper = existsSync(dir) ? await reachKeeper(dir) : undefined;
  return keeper && (await enter(keeper))?.server;
}

function spawnKeeper(settings: Settings): Socket {
  const script = join(dirname(require.resolve('perdure/package.json')), 'dist/worker/server/keeper.js');
  if (!existsSync(script)) throw new Error(`${script} is missing. Run: npm run build`);
  // The server outlives this command, so it gets none of its secrets, nor TEMPORAL_* meant for another server.
  const { PATH, TMPDIR, TEMP, SystemRoot } = process.env;
  const keeper = spawn(process.execPath, [script, JSON.stringify(settings)], {
    cwd: settings.dir,
    env: { PATH, TMPDIR, TEMP, SystemRoot, HOME: settings.dir },
    // In a session of its own, out of reach of this terminal's Ctrl-C.
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
    windowsHide: true,
  });
  const socket = keeper.stdio[3] as Socket;
  keeper.on('error', () => socket.destroy()).unref();
  return socket;
}

/** `undefined` when the keeper was on its way out, or lost the folder to another. */
async function enter(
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
