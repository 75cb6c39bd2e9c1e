import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { join } from 'node:path';
import { Connection } from '@temporalio/client';
import { NativeConnection } from '@temporalio/worker';
import { resolveConnection } from '../../temporal/connection.js';
import { afterFile, start, tempFolder } from '../server/support.js';
import { certificate } from './certificate.js';

const authority = certificate('Test authority');
const host = certificate('temporal.test', authority);
const caller = certificate('worker.test', authority);
const trust = { TEMPORAL_TLS_SERVER_CA_CERT_DATA: authority.cert, TEMPORAL_TLS_SERVER_NAME: host.name };

let temporal: { address: string };
beforeAll(async () => {
  temporal = await start({ ui: false, searchAttributes: false });
});

/** Ends TLS in front of the real server, as Temporal Cloud's gateway does, and notes who called and how. */
async function gateway(tls = {}) {
  const upstream = connect(`http://${temporal.address}`);
  const seen = [];
  const server = createSecureServer({ key: host.key, cert: host.cert, ...tls }).on('stream', (stream, headers) => {
    seen.push({ ...headers, caller: stream.session.socket.getPeerCertificate().subject?.CN });
    const forwarded = stream.pipe(upstream.request({ ...headers, ':scheme': 'http' }));
    let trailers = {};
    forwarded.on('trailers', (sent) => {
      trailers = sent;
    });
    forwarded.on('response', (response) => {
      stream.respond(response, { waitForTrailers: true });
      forwarded.pipe(stream.on('wantTrailers', () => stream.sendTrailers(trailers)));
    });
  });
  server.on('secureConnection', (socket) => afterFile(() => socket.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterFile(() => {
    upstream.destroy();
    server.close();
  });
  return { seen, TEMPORAL_ADDRESS: `127.0.0.1:${server.address().port}` };
}

describe.each([
  ['the client', Connection],
  ['the worker', NativeConnection],
])('%s', (_, Kind) => {
  async function reach(env) {
    const { namespace, ...options } = resolveConnection({}, env);
    const connection = await Kind.connect({ ...options, connectTimeout: env.connectTimeout });
    const described = await connection.workflowService
      .describeNamespace({ namespace })
      .finally(() => connection.close());
    return described.namespaceInfo.name;
  }
  // The client goes on trying until its time is up.
  const refused = (env) => expect(reach({ ...env, connectTimeout: '500ms' })).rejects.toThrow();

  test('sends its API key and headers over TLS', async () => {
    const { seen, ...at } = await gateway();
    expect(await reach({ ...at, ...trust, TEMPORAL_API_KEY: 'dummy', TEMPORAL_GRPC_META_X_TEAM: 'blue' })).toBe(
      'default',
    );
    expect(seen.at(-1)).toMatchObject({
      authorization: 'Bearer dummy',
      'temporal-namespace': 'default',
      'x-team': 'blue',
    });
  });

  test('sends nothing to a server with another name or authority', async () => {
    const { seen, ...at } = await gateway();
    await refused({ ...at, ...trust, TEMPORAL_TLS_SERVER_NAME: 'other.test' });
    await refused({ ...at, ...trust, TEMPORAL_TLS_SERVER_CA_CERT_DATA: certificate('Test authority').cert });
    expect(seen).toEqual([]);
  });

  test('shows its certificate where one is required', async () => {
    const { seen, ...at } = await gateway({ ca: authority.cert, requestCert: true });
    await refused({ ...at, ...trust });
    const keyPath = join(tempFolder(), 'client.key');
    writeFileSync(keyPath, caller.key);
    const pair = { TEMPORAL_TLS_CLIENT_CERT_DATA: caller.cert, TEMPORAL_TLS_CLIENT_KEY_PATH: keyPath };
    expect(await reach({ ...at, ...trust, ...pair })).toBe('default');
    expect(new Set(seen.map((request) => request.caller))).toEqual(new Set([caller.name]));
  });

  test('sends an API key in the clear only when TLS is switched off', async () => {
    const env = { TEMPORAL_ADDRESS: temporal.address, TEMPORAL_API_KEY: 'dummy' };
    await refused(env);
    expect(await reach({ ...env, TEMPORAL_TLS: 'false' })).toBe('default');
  });
});
