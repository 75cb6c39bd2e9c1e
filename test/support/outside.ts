// The world outside the workers. Their tools come here, so what a tool did is known after its worker has died.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Wire } from './mock-types';

/** One request from a tool's function, as `visit` in outside-tools.mjs makes it. */
export interface Visit {
  /** Names the function, such as `pay` or `pay.reconcile`. */
  what: string;
  args: Wire;
  pid: number;
  runId?: string;
  idempotencyKey: string;
  attempt: number;
  context: Wire;
}

/** What it returns, the tool's function gets. What it throws, that function throws. It may wait. */
export type Host = (visit: Visit) => unknown;

export async function startOutside(host: Host): Promise<{ url: string; close(): void }> {
  const server = createServer((request, response) => {
    json(request)
      .then((visit) => host(visit as Visit))
      .then(
        (value) => response.end(JSON.stringify({ value })),
        (error: Error) => response.end(JSON.stringify({ error: error.message })),
      );
  });
  // A paused worker must find its connection still open.
  server.keepAliveTimeout = 120_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
