import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { createMcpHandler, McpServer, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { assertValidHeaders } from '../../tools/mcp/header-fields';
import { cleanups, failure, open, READ } from './servers';

const headers = { Authorization: 'Bearer sk-very-secret' };

/** The official server SDK on loopback. `state.onCall` answers a `tools/call` in its place. */
async function serve({ modern = false, stale = 404 } = {}) {
  const state = { sessions: new Map(), calls: 0, writes: 0, onCall: undefined };
  const build = () => {
    const server = new McpServer({ name: 'ledger', version: '1' });
    const count = () => ({ content: [{ type: 'text', text: String(state.writes) }] });
    server.registerTool('count', READ, count);
    server.registerTool('add', { inputSchema: z.object({ by: z.int().default(1) }) }, ({ by }) => {
      state.writes += by;
      return count();
    });
    return server;
  };
  const withSessions = async (request) => {
    const id = request.headers.get('mcp-session-id');
    if (id) return state.sessions.get(id)?.handleRequest(request) ?? new Response('No', { status: stale });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (made) => state.sessions.set(made, transport),
      onsessionclosed: (ended) => state.sessions.delete(ended),
    });
    await build().connect(transport);
    return transport.handleRequest(request);
  };
  const handle = modern ? createMcpHandler(build, { legacy: 'reject' }).fetch : withSessions;
  const http = createServer(async (request, response) => {
    const { method, headers: given } = request;
    const body = (await text(request)) || undefined;
    if (given.authorization !== headers.Authorization)
      return response.writeHead(401).end(`Unknown ${given.authorization}`);
    if (body?.includes('tools/call') && ++state.calls && state.onCall)
      return state.onCall(response, JSON.parse(body).id);
    const answer = await handle(new Request(url, { method, headers: given, body }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).flushHeaders();
    for await (const chunk of answer.body ?? []) response.write(chunk);
    response.end();
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${http.address().port}/mcp`;
  const stop = () => http.close().closeAllConnections();
  cleanups.push(stop);
  return { state, url, stop };
}

test.each([false, true])('calls tools, on the newest protocol: %s', async (modern) => {
  const { state, url } = await serve({ modern });
  const server = await open({ url, headers });
  expect([await server.call('add', { by: '2' }), await server.call('add'), await server.call('count')]).toEqual([
    '2',
    '3',
    '3',
  ]);
  await server.close();
  expect(state.sessions.size).toBe(0);
});

test.each([404, 400, 401, 503])(
  'after a session expires with %i, a write is sent once, on a new one',
  async (stale) => {
    const { state, url } = await serve({ stale });
    const server = await open({ url, headers });
    state.sessions.clear();
    await Promise.all([server.call('add'), server.call('add')]);
    expect([state.calls, state.writes, state.sessions.size]).toEqual([2, 2, 1]);
  },
);

test('a read that meets an expired session is retryable, and its retry works', async () => {
  const { state, url } = await serve();
  const server = await open({ url, headers });
  state.sessions.clear();
  expect(await failure(server.call('count'))).toMatchObject({ name: 'ToolError', retryable: true });
  expect(await server.call('count')).toBe('0');
});

const stream = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' });
test.each([
  ['a dropped socket', (response) => response.destroy(), { name: 'Error' }],
  [
    'a stream that ends early',
    (response) => stream(response).end(),
    { name: 'Error', message: expect.stringContaining('ended') },
  ],
  ['a 502', (response) => response.writeHead(502).end('sk-very-secret'), { name: 'Error' }],
  ['a 403', (response) => response.writeHead(403).end('sk-very-secret'), { name: 'ToolError', retryable: false }],
  ['a 404', (response) => response.writeHead(404).end(), { name: 'ToolError', retryable: true }],
  ['a 503', (response) => response.writeHead(503).end(), { name: 'Error' }],
  [
    'a 429',
    (response) => response.writeHead(429, { 'retry-after': '7' }).end(),
    { retryable: true, retryAfterMs: 7000 },
  ],
])('a write that meets %s is sent once and reported for what it is', async (_, onCall, expected) => {
  const { state, url } = await serve();
  const server = await open({ url, headers });
  state.onCall = onCall;
  const error = await failure(server.call('add'));
  expect(error).toMatchObject(expected);
  expect(inspect(error)).not.toContain('sk-very-secret');
  expect(state.calls).toBe(1);
  state.onCall = undefined;
  expect(await server.call('add')).toBe('1');
});

test('a result whose _meta is null is read, wherever its bytes are split', async () => {
  const { state, url } = await serve();
  const server = await open({ url, headers });
  state.onCall = (response, id) => {
    response.writeHead(200, { 'content-type': 'application/json' });
    for (const letter of JSON.stringify({ jsonrpc: '2.0', id, result: { content: 'né', _meta: null } }))
      response.write(letter);
    response.end();
  };
  expect(await server.call('count')).toBe('né');
});

test('a write to a server that is down is retryable', async () => {
  const { url, stop } = await serve();
  const server = await open({ url, headers });
  stop();
  await failure(server.call('count'));
  expect(await failure(server.call('add'))).toMatchObject({ name: 'ToolError', retryable: true });
});

test.each(['Bearer sk-wrong-token', 'Bearer sk-wrong\ntoken'])(
  'the bad header %j stays out of the error',
  async (value) => {
    const error = await failure(open({ url: (await serve()).url, headers: { Authorization: value } }));
    expect(error.message).toContain('Check its url and headers');
    expect(inspect(error)).not.toContain('sk-wrong');
  },
);

test.each([
  [{ a: { type: 'string', 'x-mcp-header': 'Two words' } }],
  [{ a: { type: 'object', 'x-mcp-header': 'A' } }],
  [{ a: { type: 'array', items: { type: 'string', 'x-mcp-header': 'A' } } }],
  [{ a: { type: 'string', 'x-mcp-header': 'A' }, b: { type: 'string', 'x-mcp-header': 'a' } }],
])('the header marks in %j are refused', (properties) => {
  expect(() => assertValidHeaders({ properties })).toThrow(/x-mcp-header of [ab] is not valid/);
  expect(() => assertValidHeaders({ properties: { a: { type: 'string', 'x-mcp-header': 'Region' } } })).not.toThrow();
});
