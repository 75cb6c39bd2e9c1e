// A strict, scripted model API on loopback that speaks Anthropic's Messages and OpenAI's Chat Completions.
//
//   const api = await startMockApi();
//   const log = api.script('m', [{ calls: [{ name: 'ping' }] }, { error: { status: 529 } }, { text: 'Done.' }]);
//   anthropic('m', api.options('anthropic'));   // or give a child process `api.env`
//   ...
//   expect(log.faults).toEqual([]);
//   await api.close();
//
// A list is used up one step a request. Where workers are killed or runs share a model, script a function of the
// request instead, such as `({ turn }) => (turn < 3 ? { calls: [...] } : { text: 'Done.' })`.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { anthropicDialect } from './mock-anthropic';
import { openaiDialect } from './mock-openai';
import { checkPrefix } from './mock-prefix';
import type { Dialect, MockError, MockRequest, Provider, Step } from './mock-types';

export type { MockRequest, Provider, Step } from './mock-types';

/** `n` counts this model's requests from 0. A function may wait, which holds the response back. */
export type Script = Step[] | ((request: MockRequest, n: number) => Step | Promise<Step>);

export interface ScriptLog {
  count: number;
  /** The first ten requests and the last ten. */
  requests: MockRequest[];
  /** Why requests were refused: the first twenty reasons. */
  faults: string[];
}

export interface MockApi {
  url: string;
  /** Variables that point a child process at this server, with dummy keys. */
  env: Record<string, string>;
  /** The same, as options for `anthropic()` or `openai()`. */
  options(provider: Provider): { apiKey: string; baseURL: string };
  /** `appendOnly: false` allows a request to change what came before a reply that it repeats. */
  script(model: string, script: Script, options?: { appendOnly?: boolean }): ScriptLog;
  close(): Promise<void>;
}

const KEY = 'dummy-key-for-the-mock';
const KEPT = 20;
const DIALECTS = new Map([
  ['/v1/messages', anthropicDialect],
  ['/v1/chat/completions', openaiDialect],
]);

export async function startMockApi(): Promise<MockApi> {
  const scripts = new Map<string, { script: Script; log: ScriptLog; appendOnly: boolean }>();

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const dialect = DIALECTS.get(incoming.url?.split('?')[0] ?? '');
    if (!dialect) return refuse(response, anthropicDialect, { status: 404, message: `no route ${incoming.url}` });
    const body = (await json(incoming)) as MockRequest['body'];
    const entry = scripts.get(body.model);
    if (!entry) return refuse(response, dialect, { status: 404, message: `model: ${body.model}` });

    const { script, log, appendOnly } = entry;
    const n = log.count++;
    try {
      const request = { ...dialect.read(body), body, headers: incoming.headers, at: Date.now() };
      if (log.requests.push(request) > KEPT) log.requests.splice(KEPT / 2, 1);
      const { changed, stamp } = checkPrefix(body.model, dialect.prefix(body));
      const [fault] = [...commonFaults(body), ...dialect.faults(body), ...(appendOnly ? changed : [])];
      if (fault) throw new Error(fault);
      const step = typeof script === 'function' ? await script(request, n) : script[n];
      if (!step) throw new Error(`request ${n + 1} is past the end of the script`);
      await play(response, dialect, step, stamp);
    } catch (error) {
      const { message } = error as Error;
      if (log.faults.length < KEPT) log.faults.push(message);
      refuse(response, dialect, { status: 400, message });
    }
  }

  // A client that is killed in mid-request makes reading its body fail.
  const server = createServer((incoming, response) => void serve(incoming, response).catch(() => response.destroy()));
  server.keepAliveTimeout = 120_000;
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY },
    options: (provider) => ({ apiKey: KEY, baseURL: provider === 'openai' ? `${url}/v1` : url }),
    script(model, script, { appendOnly = true } = {}) {
      const log: ScriptLog = { count: 0, requests: [], faults: [] };
      scripts.set(model, { script, log, appendOnly });
      return log;
    },
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function* commonFaults(body: MockRequest['body']): Iterable<string> {
  if (body.stream !== true) yield 'only streaming requests are served';
  // JSON.stringify escapes a surrogate only when it is alone. Pairs of backslashes are text, not escapes.
  if (/\\ud[89a-f]/.test(JSON.stringify(body).replaceAll('\\\\', ''))) yield 'the body holds a lone surrogate';
}

function refuse(response: ServerResponse, dialect: Dialect, error: MockError): void {
  response.writeHead(error.status, { 'content-type': 'application/json', ...error.headers });
  response.end(JSON.stringify(error.body ?? dialect.error(error)));
}

async function play(response: ServerResponse, dialect: Dialect, step: Step, stamp: () => string): Promise<void> {
  if (step.fault === 'hang') return;
  if (step.error) return refuse(response, dialect, step.error);
  const stream = (): { body: object[]; ending: object[] } =>
    step.events ? { body: step.events, ending: [] } : dialect.stream(step, stamp);
  const { body, ending } = stream();
  const events = [...body];
  if (step.fault === 'restart') events.push(...stream().body, ...ending);
  else if (step.fault === 'error') events.push(dialect.error({ status: 529, message: 'Overloaded' }));
  else if (!step.fault) events.push(...ending);

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) {
    if (step.paceMs) await sleep(step.paceMs);
    if (response.destroyed) return;
    response.write(dialect.frame(event));
  }
  if (step.fault === 'drop') response.write(':\n\n', () => response.destroy());
  else if (step.fault !== 'stall') response.end(step.fault ? '' : dialect.farewell);
}
