import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import type { Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { createAdaptorServer } from '@hono/node-server';
import { messageOf } from '../contracts/rules/text';
import { type Config, type OpenAgent, openAgents } from '../index';
import { createHandler } from '../server';
import { warn } from './output';
import type { Session } from './session';

export interface HttpOptions {
  /** By default 8234, or a free one when that is taken. */
  port?: number;
  host?: string;
  allowHost?: string[];
  allowOrigin?: string[];
  temporalUi?: string;
  /** Used where PERDURE_SERVER_TOKEN is not set. By default a new one. */
  token?: string;
}

export interface HttpServer {
  url: string;
  /** The console's address, with the token unless that is the user's own, which is never printed. */
  link: string;
  close(): void;
}

const USUAL_PORT = 8234;

/** Serves the API and the console. Whoever has the token may do everything. */
export async function startHttpServer({ client, config }: Session, options: HttpOptions): Promise<HttpServer> {
  const { host = '127.0.0.1', allowHost = [], allowOrigin: origins, temporalUi } = options;
  const own = process.env.PERDURE_SERVER_TOKEN?.trim();
  if (own && own.length < 16)
    throw new Error('PERDURE_SERVER_TOKEN must have 16 or more characters. Make one with: openssl rand -hex 16');
  const token = own || options.token || randomBytes(24).toString('base64url');
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  const name = isIPv6(host) ? `[${host}]` : host;
  const handler = createHandler({
    client,
    authenticate: ({ headers }) =>
      timingSafeEqual(digest(/^Bearer +(.*)/i.exec(headers.get('authorization') ?? '')?.[1] ?? ''), digest(token))
        ? { user: 'operator', allow: ['context', 'limits', 'results', 'schedules', 'inspect'] }
        : undefined,
    agents: config && agentsOf(config),
    hosts: [name, ...allowHost],
    origins,
    console: true,
    temporalUi,
    onError: (error) => warn(`A request failed: ${messageOf(error)}`),
  });
  const server = createAdaptorServer({ fetch: handler, overrideGlobalObjects: false }) as Server;
  const listen = (port: number): Promise<unknown> => once(server.listen(port, host), 'listening');
  await listen(options.port ?? USUAL_PORT).catch((error: unknown) => {
    if (options.port === undefined) return listen(0);
    throw new Error(`Cannot listen on ${name}:${options.port} (${messageOf(error)}). Choose another port.`);
  });
  const url = `http://${name}:${(server.address() as AddressInfo).port}`;
  return { url, link: own ? url : `${url}/#token=${token}`, close: () => server.close().closeAllConnections() };
}

/** Tool sources are opened once, when first asked for, and only to read their definitions. */
function agentsOf({ agents }: Config): () => Promise<readonly OpenAgent[]> {
  let opened: Promise<readonly OpenAgent[]> | undefined;
  const open = async (): Promise<readonly OpenAgent[]> => {
    const found = await openAgents(agents, { warn() {} });
    await found.close();
    return found.agents;
  };
  return () => {
    opened ??= open().catch((error: unknown) => {
      warn(`The agents are shown without their tools: ${messageOf(error)}`);
      return agents.map((agent) => ({ agent, tools: [] }));
    });
    return opened;
  };
}
