import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Client, createClient } from 'perdure/client';
import { startServer } from 'perdure/worker';
import type { Tables } from './records';
import { Store } from './store';

export interface Workspace {
  dir: string;
  connection: { address: string; namespace: string; tls: false };
  client: Client;
  store: Store;
}

export const storeIn = (dir: string, tables: Tables): Store => new Store(join(dir, 'shops.db'), tables);

/** Does `work` with a Temporal server and a store of its own, in a temporary folder. */
export async function inWorkspace<Result>(
  tables: Tables,
  work: (space: Workspace) => Promise<Result>,
): Promise<Result> {
  const dir = await mkdtemp(join(tmpdir(), 'perdure-retail-'));
  const closers: (() => unknown)[] = [() => rm(dir, { recursive: true, force: true })];
  try {
    const server = await startServer({ dir, port: 0, ui: false });
    closers.push(() => server.stop());
    const connection = { address: server.address, namespace: 'default', tls: false } as const;
    const client = await createClient(connection);
    const store = storeIn(dir, tables);
    closers.push(
      () => client.close(),
      () => store.close(),
    );
    return await work({ dir, connection, client, store });
  } finally {
    for (const close of closers.reverse()) await close();
  }
}

/** Runs a script, which resolves to whether its check passed. */
export function exitWith(main: () => Promise<boolean>): void {
  main().then(
    (passed) => process.exit(passed ? 0 : 1),
    (error: Error) => {
      console.error(error.message);
      process.exit(2);
    },
  );
}
