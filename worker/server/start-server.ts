import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type EmbeddedServer, joinKeeper } from '../../temporal/find-server';
import { reachKeeper } from '../../temporal/keeper-claims';
import { DATA_FOLDER } from '../../util/find-project';
import { refuseUnknownSettings } from '../../util/options.js';
import { makeDataFolder } from '../data-folder.js';
import { type FindCliOptions, findTemporalCli } from './find-cli.js';
import type { Settings } from './launch.js';

/** The options of `startServer`. */
export interface ServerOptions extends FindCliOptions {
  /** Holds the database and `temporal.log`, and gets a `.gitignore`. Keep it on a local disk. Default `.perdure`. */
  dir?: string;
  /**
   * By default the port that this folder had last, else 7233, else a free one. 0 asks for a free one. A port that you
   * name must be free.
   */
  port?: number;
  /** Chosen like `port`, with 8233 beside 7233. */
  uiPort?: number;
  /** Whether to serve the Temporal UI. Default true. */
  ui?: boolean;
  /** Whether to register the attributes by which the UI filters runs. Default true. */
  searchAttributes?: boolean;
  /** The URL of a codec server, through which the UI shows encrypted payloads. */
  codecEndpoint?: string;
}

const JOIN_TRIES = 50;

/**
 * Starts the folder's Temporal server, or joins the one that is running. It runs until its last user is gone. It keeps
 * the options of its first user. A small background process counts the users, and killing that ends the server. A
 * server that dies is not restarted until the next call.
 */
export async function startServer(options: ServerOptions = {}): Promise<EmbeddedServer> {
  refuseUnknownSettings(
    options,
    ['dir', 'port', 'uiPort', 'ui', 'searchAttributes', 'codecEndpoint', 'download', 'log'],
    'startServer',
  );
  const { port, uiPort, ui = true, searchAttributes = true, codecEndpoint, log = console.error } = options;
  for (const [name, value] of Object.entries({ port, uiPort })) {
    if (value !== undefined && !(Number.isInteger(value) && value >= 0 && value < 65_536)) {
      throw new Error(`${name} must be a whole number from 0 to 65535, not ${value}.`);
    }
  }
  const dir = resolve(options.dir ?? DATA_FOLDER);
  await makeDataFolder(dir);
  for (let tries = 0; tries < JOIN_TRIES; tries++) {
    const keeper =
      (await reachKeeper(dir)) ??
      spawnKeeper({
        cli: await findTemporalCli({ download: options.download, log }),
        dir,
        port,
        uiPort,
        ui,
        searchAttributes,
        codecEndpoint,
      });
    const joined = await joinKeeper(keeper);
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
