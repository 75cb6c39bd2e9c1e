import { createHash, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import type { Payload, PayloadCodec } from '@temporalio/common';
import { JSONToPayload, payloadToJSON } from '@temporalio/common/proto-utils';
import { refuseUnknownSettings } from '../util/options';

/** The options of `startCodecServer`. */
export interface CodecServerOptions {
  codec: PayloadCodec;
  /**
   * The web pages that may call, such as `http://127.0.0.1:8233`, or a test of one. By default none may. `localhost`
   * and `127.0.0.1` differ.
   */
  origins?: string[] | ((origin: string) => boolean);
  /**
   * Admits callers that send it as `Authorization: Bearer TOKEN`, or in the path, as `/TOKEN/decode`. It has 16 or more
   * characters.
   */
  token?: string;
  /** Admits the callers for which it answers true. Give this or `token`. */
  authorize?: (request: IncomingMessage) => boolean | Promise<boolean>;
  /** By default a free one. */
  port?: number;
  /** Default `127.0.0.1`. It speaks plain HTTP, so put TLS in front of any other. */
  host?: string;
}

export interface CodecServer {
  url: string;
  /** What to give the Temporal UI: `url`, with the token in its path if there is one. Keep it out of logs. */
  endpoint: string;
  stop(): Promise<void>;
}

// The largest message that Temporal takes is 4 MiB, and base64 adds a third.
const MAX_BODY_MIB = 8;

class HttpRefusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/**
 * Serves the `/decode` and `/encode` through which Temporal's UI and CLI read and write encrypted payloads. It will not
 * start without `token` or `authorize`. A request may be 8 MiB. Temporal's CLI takes `--codec-endpoint URL --codec-auth
 * "Bearer TOKEN"`.
 */
export async function startCodecServer(options: CodecServerOptions): Promise<CodecServer> {
  refuseUnknownSettings(options, ['codec', 'origins', 'token', 'authorize', 'port', 'host'], 'startCodecServer');
  const { codec, token, port = 0, host = '127.0.0.1' } = options;
  if (!codec) throw new Error('startCodecServer needs a codec, such as encryption({ keyId, keys }).');
  const allowsOrigin = originTest(options.origins ?? []);
  const authorize = callerTest(options);

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    // This also stops DNS rebinding: a browser names the page's origin on every POST, even one to the same origin.
    const { origin } = request.headers;
    if (origin !== undefined) {
      if (!allowsOrigin(origin)) throw new HttpRefusal(403, "Add this page's origin to the codec server's origins.");
      response.setHeader('access-control-allow-origin', origin).setHeader('access-control-allow-credentials', 'true');
    }
    if (request.method === 'OPTIONS') {
      response.setHeader(
        'access-control-allow-headers',
        'authorization, authorization-extras, content-type, x-namespace',
      );
      response.writeHead(204, { 'access-control-allow-methods': 'POST' }).end();
      return;
    }
    if ((await authorize(request)) !== true) throw new HttpRefusal(401, 'The codec server does not admit this caller.');
    const action = pathParts(request).at(-1);
    if (request.method !== 'POST' || (action !== 'decode' && action !== 'encode')) {
      throw new HttpRefusal(404, 'Use POST /decode or POST /encode.');
    }
    const payloads = await codec[action](parsePayloads(await readBody(request))).catch((error: Error) => {
      throw new HttpRefusal(422, error.message);
    });
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ payloads: payloads.map(payloadToJSON) }));
  }

  const server = createServer({ requestTimeout: 30_000 }, (request, response) => {
    response.setHeader('cache-control', 'no-store').setHeader('vary', 'origin');
    serve(request, response).catch((error) => {
      // What `authorize` throws may quote a credential.
      const { status, message } =
        error instanceof HttpRefusal ? error : new HttpRefusal(500, 'The codec server could not check this request.');
      response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(message);
    });
  });
  await once(server.listen(port, host), 'listening');
  const url = `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
  return {
    url,
    endpoint: token ? `${url}/${token}` : url,
    stop: () => new Promise((done) => server.close(() => done()).closeAllConnections()),
  };
}

function originTest(origins: NonNullable<CodecServerOptions['origins']>): (origin: string) => boolean {
  if (typeof origins === 'function') return origins;
  for (const origin of origins) {
    if (!URL.canParse(origin) || new URL(origin).origin !== origin || origin.includes('*')) {
      throw new Error(
        `"${origin}" is not an origin. Name each in full and with no path, such as http://127.0.0.1:8233.`,
      );
    }
  }
  return (origin) => origins.includes(origin);
}

function callerTest({ token, authorize }: CodecServerOptions): NonNullable<CodecServerOptions['authorize']> {
  if (authorize && token === undefined) return authorize;
  if (authorize || token === undefined) {
    throw new Error('A codec server decrypts for whoever it admits. Give it either a token or an authorize function.');
  }
  if (!/^[\w-]{16,}$/.test(token)) {
    throw new Error(
      'A token is 16 or more letters, digits, dashes and underscores. Make one with: openssl rand -hex 16',
    );
  }
  const digest = (text = ''): Buffer => createHash('sha256').update(text).digest();
  return (request) =>
    [request.headers.authorization?.replace(/^Bearer /i, ''), pathParts(request)[0]].some((offered) =>
      timingSafeEqual(digest(offered), digest(token)),
    );
}

const pathParts = ({ url = '' }: IncomingMessage): string[] => url.replace(/\?.*/, '').split('/').filter(Boolean);

function readBody(request: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    // Past the limit the rest is read and dropped, since closing now could lose the refusal.
    request.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= MAX_BODY_MIB * 2 ** 20) chunks.push(chunk);
      else reject(new HttpRefusal(413, `The limit is ${MAX_BODY_MIB} MiB a request. Send fewer payloads at a time.`));
    });
    request.on('end', () => resolve(Buffer.concat(chunks).toString())).on('error', reject);
  });
}

function parsePayloads(body: string): Payload[] {
  try {
    return JSON.parse(body).payloads.map(JSONToPayload);
  } catch {
    throw new HttpRefusal(400, 'Send JSON of the form {"payloads": [{"metadata": {NAME: BASE64}, "data": BASE64}]}.');
  }
}
