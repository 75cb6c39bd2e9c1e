import { execFile } from 'node:child_process';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { Client, defaultPayloadConverter } from '@temporalio/client';
import { payloadToJSON } from '@temporalio/common/proto-utils';
import { startCodecServer } from '../../client/codec-server.js';
import { encryption } from '../../temporal/encryption.js';
import { findTemporalCli } from '../../worker/server/index.js';
import { afterFile, call, portOf, start, tempFolder } from '../server/support.js';

const codec = encryption({ keyId: 'a', keys: { a: Buffer.alloc(32, 1) } });
const token = 'sixteen-or-more-letters';
const origin = 'http://ui.test:8080';
const plain = payloadToJSON(defaultPayloadConverter.toPayload('a marker'));

async function serve(options) {
  const server = await startCodecServer({ codec, ...options });
  afterFile(server.stop);
  return server;
}

function send(url, headers = {}, body = JSON.stringify({ payloads: [plain] }), method = 'POST') {
  return new Promise((resolve, reject) => {
    request(url, { method, headers }, async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, body: await text(response) }),
    )
      .on('error', reject)
      .end(body);
  });
}

test("Temporal's CLI reads an encrypted history through it, and only through it", async () => {
  const [{ address }, { url }] = await Promise.all([start({ ui: false }), serve({ token })]);
  await call(address, (connection) =>
    new Client({ connection, dataConverter: { payloadCodecs: [codec] } }).workflow.start('waits', {
      workflowId: 'w',
      taskQueue: 'none',
      args: ['a marker'],
    }),
  );
  const cli = await findTemporalCli({ download: false });
  const show = async (...more) =>
    (
      await promisify(execFile)(cli, ['workflow', 'show', '-w', 'w', '--detailed', '--address', address, ...more], {
        env: { HOME: tempFolder() },
      })
    ).stdout;
  expect(await show()).not.toContain('a marker');
  expect(await show('--codec-endpoint', url, '--codec-auth', `Bearer ${token}`)).toContain('a marker');
});

test('a named page may encode and decode, after its preflight', async () => {
  const { endpoint } = await serve({ token, origins: [origin] });
  const { headers } = await send(`${endpoint}/decode`, { origin }, '', 'OPTIONS');
  expect(headers['access-control-allow-origin']).toBe(origin);
  expect(headers['access-control-allow-headers']).toContain('x-namespace');
  const encoded = await send(`${endpoint}/encode`, { origin });
  expect(encoded.body).not.toContain(plain.data);
  const decoded = await send(`${endpoint}/decode?preserveStorageRefs=true`, { origin }, encoded.body);
  expect(JSON.parse(decoded.body)).toEqual({ payloads: [plain] });
});

test('a page that is not named is refused, also when its own name leads here', async () => {
  const { url } = await serve({ authorize: () => true });
  const rebound = `other.test:${portOf(url)}`;
  for (const headers of [{ origin }, { origin: 'null' }, { origin: `http://${rebound}`, host: rebound }]) {
    const refused = await send(`${url}/decode`, headers);
    expect([refused.status, refused.headers['access-control-allow-origin']]).toEqual([403, undefined]);
  }
  expect((await send(`${url}/decode`, { host: rebound }, '', 'GET')).status).toBe(404);
});

test('a caller needs the token, or a yes from authorize', async () => {
  const { url } = await serve({ token, origins: [origin] });
  expect((await send(`${url}/decode`, { origin })).status).toBe(401);
  expect((await send(`${url}/${token}x/decode`, { authorization: 'Bearer wrong' })).status).toBe(401);

  const custom = await serve({ authorize: async ({ headers }) => JSON.parse(headers.cookie).admitted });
  const withCookie = (cookie) => send(`${custom.url}/decode`, { cookie });
  expect((await withCookie('{"admitted":true}')).status).toBe(200);
  expect((await withCookie('{"admitted":"no"}')).status).toBe(401);
  expect(await withCookie('a secret')).toMatchObject({ status: 500, body: expect.not.stringContaining('secret') });
});

test('a bad request is told what is wrong', async () => {
  const { endpoint } = await serve({ token });
  const decode = (body) => send(`${endpoint}/decode`, {}, body);
  for (const body of ['', '{}', '{"payloads":[1]}', '{"payloads":[{"data":5}]}'])
    expect((await decode(body)).status).toBe(400);
  expect(await decode(Buffer.alloc(9 * 2 ** 20))).toMatchObject({
    status: 413,
    body: expect.stringContaining('8 MiB'),
  });
  const foreign = await encryption({ keyId: 'b', keys: { b: Buffer.alloc(32) } }).encode([{}]);
  const refused = await decode(JSON.stringify({ payloads: foreign.map(payloadToJSON) }));
  expect(refused).toMatchObject({ status: 422, body: expect.stringContaining('key "b"') });
});

test.each([
  [{}, 'either a token or an authorize'],
  [{ token, authorize: () => true }, 'either a token or an authorize'],
  [{ token: '' }, '16 or more'],
  [{ token, origins: ['*'] }, 'not an origin'],
  [{ token, origins: [`${origin}/`] }, 'not an origin'],
])('it does not start with %j', (options, message) => expect(serve(options)).rejects.toThrow(message));
