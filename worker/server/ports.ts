import { once } from 'node:events';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { LOOPBACK } from '../../temporal/find-server';

export interface Ports {
  port: number;
  uiPort?: number;
}

/** The ports asked for, else those that the folder had last, else Temporal's usual ones, else free ones. */
export async function choosePorts(dir: string, asked: Partial<Ports> & { ui: boolean }): Promise<Ports> {
  const last = lastPorts(dir);
  // Held until both are chosen, so that they differ.
  const held: Server[] = [];
  async function choose(wanted: number | undefined, preferred: (number | undefined)[]): Promise<number> {
    for (const port of wanted === undefined ? [...preferred, 0] : [wanted]) {
      if (port === undefined) continue;
      const server = createServer((stranger) => stranger.destroy()).listen(port, LOOPBACK);
      if (!(await once(server, 'listening').catch(() => false))) continue;
      held.push(server);
      return (server.address() as AddressInfo).port;
    }
    throw new Error(`Port ${wanted} is in use or not allowed. Choose another, or name none to get a free one.`);
  }
  try {
    const port = await choose(asked.port, [last.port, 7233]);
    if (!asked.ui) return { port };
    const usualUi = port === 7233 ? 8233 : undefined;
    return { port, uiPort: await choose(asked.uiPort, [last.uiPort, usualUi]) };
  } finally {
    await Promise.all(held.map((server) => once(server.close(), 'close')));
  }
}

/** Keeps printed UI links working after a restart. */
export function rememberPorts(dir: string, ports: Ports): void {
  const file = join(dir, 'ports.json');
  writeFileSync(`${file}.new`, JSON.stringify({ ...lastPorts(dir), ...ports }));
  renameSync(`${file}.new`, file);
}

function lastPorts(dir: string): Partial<Ports> {
  try {
    return JSON.parse(readFileSync(join(dir, 'ports.json'), 'utf8'));
  } catch {
    return {};
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
