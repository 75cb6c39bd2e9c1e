import { existsSync } from 'node:fs';
import { DATABASE } from '../util/find-project';
import type { ServerOptions } from '../worker';
import type { ServerFlags } from './options';

export interface Server {
  address: string;
  /** These are known only for the embedded server. */
  uiUrl?: string;
  stop?(): Promise<void>;
}

/** The worker's native code is slow to load, and a command that is given an address may never need it. */
export const workerLibrary = (): typeof import('../worker') => require('../worker');

export function givenAddress({ address }: ServerFlags): string | undefined {
  return address || process.env.TEMPORAL_ADDRESS || undefined;
}

/** The server that was named, else this folder's, which then runs until this process and its other users are gone. */
export async function reachServer(flags: ServerFlags, create?: ServerOptions): Promise<Server> {
  const address = givenAddress(flags);
  if (address) return { address };
  const { startServer, findServer } = workerLibrary();
  const server = await (create || existsSync(DATABASE) ? startServer(create) : findServer());
  if (server) return server;
  throw new Error(
    'No Temporal server is named, and this folder has none yet. Start one here with "perdure dev" or "perdure run", ' +
      'or pass --address or set TEMPORAL_ADDRESS.',
  );
}
