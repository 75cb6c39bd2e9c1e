import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../contracts/rules/text';

export interface HealthOptions {
  /** 0 asks for a free one. */
  port: number;
  /** Default `127.0.0.1`. */
  host?: string;
}

/** Each resolves to a body, or throws why the answer is 503. */
export type Probes = Record<'/healthz' | '/readyz' | '/metrics', () => string | Promise<string>>;

export async function serveHealth(
  { port, host = '127.0.0.1' }: HealthOptions,
  probes: Probes,
): Promise<{ url: string; close(): void }> {
  const server = createServer(async (request, response) => {
    const path = request.url?.split('?')[0] ?? '';
    const send = (status: number, body: string): void =>
      void response.writeHead(status, { 'content-type': 'text/plain; version=0.0.4' }).end(body);
    if (!Object.hasOwn(probes, path)) return send(404, `Try ${Object.keys(probes).join(', ')}.\n`);
    try {
      send(200, await probes[path as keyof Probes]());
    } catch (error) {
      send(503, `${messageOf(error)}\n`);
    }
  });
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw new Error(`Could not serve health checks on ${host}:${port} (${messageOf(error)}). Choose another port.`);
  });
  const url = `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
  return { url, close: () => server.close().closeAllConnections() };
}
