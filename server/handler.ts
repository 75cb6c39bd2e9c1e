import { Hono } from 'hono';
import { cors } from 'hono/cors';
import { z } from 'zod';
import type { Client, RunInfo } from '../client';
import { isJsonObject } from '../contracts/rules/json';
import { mapOf } from '../contracts/rules/json-schema';
import { assertLabels } from '../contracts/rules/labels';
import type { Agent, OpenAgent } from '../index';
import { type Fields, func, having, settings, text, whole } from '../util/option-schemas';
import { parseOptions } from '../util/options';
import { Access, type Caller } from './caller';
import { CONSOLE_FILES, CONTENT_POLICY, consoleFile } from './console-files';
import { errorResponse, forbidden, HttpError, notFound, toHttpError } from './errors';
import { openApi, queryFields } from './openapi';
import { readBody, readQuery } from './read-request';
import { type Route, RUN_PATH, route } from './route';
import { AGENT_ROUTES } from './routes/agents';
import { CHAT_ROUTES } from './routes/chat';
import { RUN_ROUTES } from './routes/runs';
import { WAIT_ROUTES } from './routes/waits';

/** The options of `createHandler`. */
export interface HandlerOptions {
  client: Client;
  /** Says who made a request. `undefined` refuses it with 401. */
  authenticate(request: Request): Caller | undefined | null | Promise<Caller | undefined | null>;
  /**
   * The agents that callers may start, such as `config.agents`. Default: any that a worker has, sub-agents included.
   * For the console to show their tools too, give `(await openAgents(config.agents)).agents`.
   */
  agents?: readonly (Agent | OpenAgent)[] | (() => Promise<readonly (Agent | OpenAgent)[]>);
  /** The host names under which the handler is reached, besides those of loopback. */
  hosts?: readonly string[];
  /** Other sites whose pages may call it, such as `https://app.example.com`. */
  origins?: readonly string[];
  /** Default 32 MiB, which holds the largest attachment. */
  maxBodyBytes?: number;
  /** Also serve the console, at `/`. */
  console?: boolean;
  /** The Temporal UI's address, for the console's links. */
  temporalUi?: string;
  /** Gets the errors that are answered with 500. Default: `console.error`. */
  onError?(error: unknown): void;
}

const OPTIONS = settings({
  client: having<Client>('start', 'a client made by createClient()'),
  authenticate: func<HandlerOptions['authenticate']>(),
  agents: z
    .custom<HandlerOptions['agents']>(
      (given) => Array.isArray(given) || typeof given === 'function',
      'must be a list or a function',
    )
    .optional(),
  hosts: z.array(text).default([]),
  origins: z
    .array(
      z
        .string()
        .refine(
          (origin) => URL.canParse(origin) && new URL(origin).origin === origin,
          'must be an origin, such as https://app.example.com',
        ),
    )
    .default([]),
  maxBodyBytes: whole(1).default(32 * 2 ** 20),
  console: z.boolean().optional(),
  temporalUi: z.string().optional(),
  onError: func<(error: unknown) => void>().optional(),
} satisfies Fields<HandlerOptions>);

const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

const ROUTES: Route[] = [
  ...RUN_ROUTES,
  ...WAIT_ROUTES,
  ...CHAT_ROUTES,
  ...AGENT_ROUTES,
  route({
    method: 'get',
    path: '/api/openapi.json',
    summary: 'This document.',
    gives: z.looseObject({}),
    handle: () => openApi(ROUTES),
  }),
];

/** The HTTP API, as a function that any framework can mount. */
export function createHandler(given: HandlerOptions): (request: Request) => Promise<Response> {
  const options = parseOptions(OPTIONS, given, 'createHandler');
  const { client, hosts, origins, maxBodyBytes, temporalUi, onError = console.error } = options;
  const agents = async (): Promise<OpenAgent[] | undefined> => {
    const listed = typeof options.agents === 'function' ? await options.agents() : options.agents;
    return listed?.map((each) => ('agent' in each ? each : { agent: each, tools: [] }));
  };
  const app = new Hono<{ Variables: { access: Access } }>();

  app.use(async (context, next) => {
    refuseForeigners(context.req.raw, [...LOOPBACK, ...hosts], origins);
    await next();
    context.header('content-security-policy', CONTENT_POLICY);
    context.header('x-content-type-options', 'nosniff');
    context.header('cache-control', 'no-store');
  });
  if (origins.length) app.use(cors({ origin: origins, credentials: true }));
  if (options.console) for (const [path, file] of Object.entries(CONSOLE_FILES)) app.get(path, () => consoleFile(file));
  app.use(async (context, next) => {
    context.set('access', new Access(client, await authenticate(options, context.req.raw)));
    await next();
  });

  for (const each of ROUTES) {
    const lists = Object.entries(queryFields(each)).flatMap(([name, field]) =>
      mapOf(field).type === 'array' ? name : [],
    );
    app[each.method](each.path.replace(/\{(\w+)\}/g, ':$1'), async (context) => {
      const [access, request, params] = [
        context.get('access'),
        context.req.raw,
        context.req.param() as Record<string, string>,
      ];
      const info = (each.path.startsWith(RUN_PATH) ? await access.find(params.id ?? '') : undefined) as RunInfo;
      const input = { query: readQuery(each, request, lists), body: await readBody(each, request, maxBodyBytes) };
      const answer = await each.handle({
        access,
        request,
        params,
        agents,
        temporalUi,
        info,
        run: client.get(info?.id),
        ...input,
      });
      return answer instanceof Response ? answer : Response.json(answer ?? {});
    });
  }
  app.notFound(() => errorResponse(notFound('route')));
  app.onError((error, { req }) => {
    const known = toHttpError(error);
    if (!known && !req.raw.signal.aborted) onError(error);
    return errorResponse(known ?? new HttpError(500, 'INTERNAL', 'The server failed. Its log has the cause.'));
  });
  return async (request) => app.fetch(request);
}

/** What `authenticate` throws may quote a credential, so it is never taken for a refusal whose words are passed on. */
async function authenticate(options: Pick<HandlerOptions, 'authenticate'>, request: Request): Promise<Caller> {
  let caller: Caller | undefined | null;
  try {
    caller = await options.authenticate(request);
    assertLabels(caller?.labels);
  } catch (cause) {
    throw new Error('authenticate failed.', { cause: cause ?? null });
  }
  if (!isJsonObject(caller)) throw new HttpError(401, 'UNAUTHENTICATED', 'This request is not authenticated.');
  return caller;
}

/** A foreign host is DNS rebinding, and a foreign origin another site that acts with the user's cookies. */
function refuseForeigners({ headers, url }: Request, hosts: readonly string[], origins: readonly string[]): void {
  const [host, origin] = [headers.get('host')?.toLowerCase(), headers.get('origin')];
  if (host && !hosts.some((each) => [host, host.replace(/:\d+$/, '')].includes(each.toLowerCase())))
    throw forbidden("This host is not one of the server's. Add it to hosts, or pass --allow-host.");
  const isOwn = origin && URL.canParse(origin) && new URL(origin).host === (host ?? new URL(url).host);
  if (origin && !isOwn && !origins.includes(origin))
    throw forbidden('This origin is not allowed. Add it to origins, or pass --allow-origin.');
}
