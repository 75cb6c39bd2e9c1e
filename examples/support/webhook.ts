// The desk's end of the payment provider's webhook. A real one must first check the provider's signature.
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { type Client, ClientError } from 'perdure/client';
import { z } from 'zod';

const confirmation = z.object({ ticket: z.string(), order: z.string(), receipt: z.string() });

async function respond(client: Client, request: IncomingMessage): Promise<[status: number, text: string]> {
  const { data } = confirmation.safeParse(await json(request).catch(() => undefined));
  if (!data) return [400, 'Send JSON with a ticket, an order and a receipt.'];
  try {
    return [200, await client.get(data.ticket).deliver(`refund-${data.order}`, { receipt: data.receipt })];
  } catch (error) {
    // A provider sends again after a 5xx, which helps only where the delivery was not refused.
    const isFinal = error instanceof ClientError && ['DELIVERY_REFUSED', 'RUN_NOT_FOUND'].includes(error.code);
    return [isFinal ? 409 : 503, (error as Error).message];
  }
}

/** Listens on a free port of this machine. */
export async function serveWebhook(client: Client): Promise<{ url: string; close(): void }> {
  const server = createServer(async (request, response) => {
    const [status, text] = await respond(client, request);
    response.writeHead(status, { 'content-type': 'text/plain' }).end(text);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/refunds`, close: () => server.close() };
}
