import type * as Sdk from '@modelcontextprotocol/client';
import type * as StdioSdk from '@modelcontextprotocol/client/stdio';
import type { JsonObject } from '../../contracts/rules/json';
import { messageOf } from '../../contracts/rules/text';
import { loadPeer } from '../../util/load-peer';
import { withoutUndefined } from '../../util/options';
import type { Redact } from '../../util/redact';
import { ToolError } from '../tool-error';
import { mendResult, nullMetaMender } from './mend-result';
import type { McpOptions } from './options';

const PACKAGE = '@modelcontextprotocol/client';
const MOST_MESSAGE_BYTES = 32 * 1024 * 1024;

export const sdk = loadPeer<typeof Sdk>(PACKAGE, 'mcpTools');

/** One process, or one HTTP session. */
export interface McpSession {
  client: Sdk.Client;
  /** An error's message without secrets, with the server's last words where it died. */
  explain(error: unknown): string;
  close(): Promise<void>;
}

export async function connect(options: McpOptions, timeout: number, redact: Redact): Promise<McpSession> {
  let stderr = '';
  let lastError: unknown;
  const transport =
    options.url === undefined
      ? stdioTransport(options, (text) => (stderr = (stderr + text).slice(-16_384)))
      : httpTransport(options);
  // On stdio, asking for the newer protocol would start the server twice.
  const client = new sdk.Client(
    { name: 'perdure', version: '1' },
    { versionNegotiation: { mode: options.url ? 'auto' : 'legacy' } },
  );
  client.onerror = (error) => (lastError = error);
  const session: McpSession = {
    client,
    explain(error) {
      if ((error as Sdk.SdkError).code !== sdk.SdkErrorCode.ConnectionClosed) return redact(messageOf(error));
      const frames = /^\s+at .*\n?/gm;
      const words = redact(`${stderr}\n${lastError ? messageOf(lastError) : ''}`)
        .replace(frames, '')
        .trim()
        .slice(-600);
      return `the connection closed${words && `, after: ${words}`}`;
    },
    async close() {
      if (transport instanceof sdk.StreamableHTTPClientTransport) {
        // A courtesy to the server, which must not hold up a worker that is stopping.
        const deadline = setTimeout(() => void transport.close(), 2000);
        await transport.terminateSession().catch(() => {});
        clearTimeout(deadline);
      }
      await transport.close();
    },
  };
  try {
    await client.connect(transport, { timeout });
    mendResults(transport);
    return session;
  } catch (error) {
    const reason = session.explain(error);
    await session.close();
    throw new Error(reason);
  }
}

/** Mends the result of each call before the client sees it. */
function mendResults(transport: Sdk.Transport): void {
  const calls = new Set<unknown>();
  const send = transport.send.bind(transport);
  const { onmessage } = transport;
  transport.send = (message, options) => {
    if (sdk.isJSONRPCRequest(message) && message.method === 'tools/call') calls.add(message.id);
    return send(message, options);
  };
  transport.onmessage = (message, extra) => {
    const isAnswer = !('method' in message) && calls.delete(message.id) && 'result' in message;
    onmessage?.(isAnswer ? { ...message, result: mendResult(message.result as JsonObject) } : message, extra);
  };
}

function stdioTransport(
  { command, args, env, cwd }: McpOptions & { command: string },
  onStderr: (text: string) => void,
): Sdk.Transport {
  const { StdioClientTransport } = loadPeer<typeof StdioSdk>(`${PACKAGE}/stdio`, 'mcpTools', PACKAGE);
  const limits = { stderr: 'pipe', maxBufferSize: MOST_MESSAGE_BYTES } as const;
  const transport = new StdioClientTransport({ command, args, cwd, env: withoutUndefined(env), ...limits });
  transport.stderr?.on('data', (chunk) => onStderr(String(chunk)));
  // The transport has no public way to its bytes. A test of `_meta: null` fails if this field changes.
  const { _readBuffer: buffer } = transport as unknown as { _readBuffer: { append(bytes: Buffer): void } };
  const [append, mend] = [buffer.append.bind(buffer), nullMetaMender()];
  buffer.append = (bytes) => append(mend(bytes));
  return transport;
}

function httpTransport({ url, headers }: McpOptions & { url: string }): Sdk.Transport {
  const transport = new sdk.StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers: withoutUndefined(headers) },
    // The client's own error leaves out the Retry-After header.
    async fetch(address, init) {
      const response = await fetch(address, init);
      if (response.status !== 429) return response.status === 200 ? mended(response) : response;
      await response.body?.cancel();
      const retryAfter = response.headers.get('retry-after') ?? undefined;
      throw new ToolError('The server is limiting requests (HTTP 429).', { retryable: true, retryAfter });
    },
  });
  // The client would wait out its whole timeout for an answer on a stream that has ended. It ignores this second
  // answer where the first one came.
  const send = transport.send.bind(transport);
  transport.send = (message, options) => {
    const error = { code: sdk.ProtocolErrorCode.InternalError, message: 'the connection ended before the answer came' };
    const onRequestStreamEnd = (): void => {
      if (sdk.isJSONRPCRequest(message)) transport.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    };
    return send(message, { onRequestStreamEnd, ...withoutUndefined({ ...options }) });
  };
  return transport;
}

function mended(response: Response): Response {
  const mend = nullMetaMender();
  const mender = new TransformStream<Uint8Array, Uint8Array>({
    transform: (bytes, controller) => controller.enqueue(mend(bytes)),
    flush: (controller) => controller.enqueue(mend(new Uint8Array(), true)),
  });
  return new Response(response.body?.pipeThrough(mender), response);
}
