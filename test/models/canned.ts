// A server on loopback that plays back given responses, whatever the route.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const servers = [];
afterEach(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

/** A response is a list of stream events, the text of a stream, or `{ status, body }`. The last one repeats. */
export async function canned(...responses) {
  const bodies = [];
  const server = createServer(async (request, response) => {
    bodies.push(await json(request));
    const next = responses[bodies.length - 1] ?? responses.at(-1);
    response.writeHead(next.status ?? 200, { 'content-type': next.status ? 'application/json' : 'text/event-stream' });
    if (next.status) response.end(JSON.stringify(next.body));
    else response.end(Array.isArray(next) ? next.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('') : next);
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { bodies, options: { baseURL: `http://127.0.0.1:${server.address().port}/v1`, apiKey: 'dummy' } };
}

export const refusal = (message, status = 400, more = {}) => ({ status, body: { error: { message, ...more } } });
export const chat = (delta, finish_reason = 'stop', more = {}) => [
  { id: 'c', choices: [{ index: 0, delta, finish_reason }], ...more },
];
