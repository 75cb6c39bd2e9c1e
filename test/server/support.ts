import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connection } from '@temporalio/client';
import { findTemporalCli, startServer } from '../../worker/server/index.js';

export const BUILT = join(__dirname, '../../dist/worker/server/index.js');

const cleanups = [];
export const afterFile = (cleanup) => cleanups.push(cleanup);
afterAll(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

export function tempFolder() {
  const dir = mkdtempSync(join(tmpdir(), 'perdure-test-'));
  afterFile(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export async function start(options = {}) {
  const server = await startServer({ dir: options.dir ?? tempFolder(), port: 0, download: false, ...options });
  afterFile(server.stop);
  return server;
}

/** Another command that uses the folder's server, in a process group of its own, as at a terminal. */
export async function command(dir) {
  const script = `require(process.argv[1]).startServer({ dir: process.argv[2], port: 0, ui: false, download: false })
    .then((server) => { console.log(JSON.stringify(server)); process.stdin.resume(); })`;
  const env = { TEMPORAL_CLI: await findTemporalCli({ download: false }) };
  const child = spawn(process.execPath, ['-e', script, BUILT, dir], {
    env,
    detached: true,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  afterFile(() => child.kill('SIGKILL'));
  const exited = once(child, 'exit');
  const [line] = await Promise.race([once(child.stdout, 'data'), exited]);
  return { ...JSON.parse(line), child, exited };
}

export async function call(address, use) {
  const connection = await Connection.connect({ address });
  return use(connection).finally(() => connection.close());
}

export const portOf = (address) => Number(address.split(':').at(-1));

export async function isListening(address) {
  const socket = connect(portOf(address), '127.0.0.1');
  const listening = await once(socket, 'connect').then(
    () => true,
    () => false,
  );
  socket.destroy();
  return listening;
}

export async function untilClosed(address) {
  while (await isListening(address)) await sleep(50);
}
