import type { CallToolResult, Tool as Listed, SdkHttpError } from '@modelcontextprotocol/client';
import type { JsonObject } from '../../contracts/rules/json';
import { messageOf } from '../../contracts/rules/text';
import type { ToolPolicy } from '../../contracts/wire/plan';
import { isToolError, ToolError } from '../tool-error';
import { type McpSession, sdk } from './connect';

/** JSON-RPC's and MCP's codes for a request that was turned away unread. */
const REFUSALS: unknown[] = [-32700, -32600, -32601, -32602, -32020, -32021, -32022];
const NEVER_CONNECTED: unknown[] = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];
const PING_MS = 3000;

/** How servers built on the official SDKs report a tool that ran and then returned the wrong thing. */
export const RAN_BEFORE_FAILING = /^(MCP error -\d+: )*(Output validation error|Invalid tools\/call result)/;

/** A server's session, made anew when its process has died or it has expired. No call is ever sent twice from here. */
export class McpConnection {
  #current: Promise<McpSession> | undefined;
  #closed = false;
  readonly #expired = new WeakSet<McpSession>();
  /** Every open session, with the calls in flight on it. An expired one stays open until those have ended. */
  readonly #calls = new Map<McpSession, number>();

  constructor(
    private readonly connect: () => Promise<McpSession>,
    private readonly owner: string,
  ) {}

  async session(): Promise<McpSession> {
    const seen = this.#current;
    const session = await seen;
    if (session?.client.transport && !this.#expired.has(session)) return session;
    if (this.#closed) throw new Error('it was closed');
    // Calls that find the same session dead share one new one.
    if (this.#current === seen || !this.#current) this.#current = this.#replace(session);
    return this.#current;
  }

  async #replace(old: McpSession | undefined): Promise<McpSession> {
    if (old) this.#retire(old);
    try {
      const session = await this.connect();
      this.#calls.set(session, 0);
      return session;
    } catch (error) {
      this.#current = undefined;
      throw error;
    }
  }

  #retire(session: McpSession): void {
    this.#expired.add(session);
    if (this.#calls.get(session) === 0 && this.#calls.delete(session)) session.close().catch(() => {});
  }

  async call(tool: Listed, args: JsonObject, policy: ToolPolicy, signal: AbortSignal): Promise<CallToolResult> {
    const session = await this.#ready(policy, signal).catch((error) => {
      throw new ToolError(`${this.owner} cannot be reached: ${messageOf(error)}`, { retryable: true });
    });
    this.#calls.set(session, (this.#calls.get(session) ?? 0) + 1);
    try {
      // The output is checked by the tool's contract, where a violation does not look like a failed call.
      const toolDefinition = { ...tool, outputSchema: undefined };
      // The signal ends the call on time. The client's own timer must come later, and cannot be turned off.
      return await session.client.callTool(
        { name: tool.name, arguments: args },
        { toolDefinition, signal, timeout: policy.timeout + 1000 },
      );
    } catch (error) {
      this.noteFailure(session, error);
      throw this.#failure(session, error);
    } finally {
      this.#calls.set(session, (this.#calls.get(session) ?? 1) - 1);
      if (this.#expired.has(session)) this.#retire(session);
    }
  }

  /** Has the next request use a new session, if `error` says that this one has expired. */
  noteFailure(session: McpSession, error: unknown): void {
    if (hasExpired(session, error)) this.#expired.add(session);
  }

  /** A write is sent only once, so a ping goes first to find out whether the session is still there. */
  async #ready(policy: ToolPolicy, signal: AbortSignal): Promise<McpSession> {
    const session = await this.session();
    if (policy.effect !== 'once') return session;
    await session.client.ping({ signal, timeout: Math.min(PING_MS, policy.timeout / 4) }).catch((error) => {
      this.noteFailure(session, error);
    });
    return this.session();
  }

  /** A `ToolError` promises that nothing happened, so only a refusal becomes one. No cause is kept: it may hold secrets. */
  #failure(session: McpSession, error: unknown): Error {
    if (isToolError(error)) return error;
    const { code, status, cause } = error as { code?: unknown; status?: number; cause?: { code?: unknown } };
    const message = `${this.owner}${status ? ` answered HTTP ${status}` : ''}: ${session.explain(error)}`;
    if (NEVER_CONNECTED.includes(cause?.code)) return new ToolError(message, { retryable: true });
    // A gateway can answer 503 after the server has acted.
    if (hasExpired(session, error) && status !== 503) return new ToolError(message, { retryable: true });
    const refused =
      (REFUSALS.includes(code) && !RAN_BEFORE_FAILING.test(messageOf(error))) ||
      (status && status >= 400 && status < 500 && ![408, 499].includes(status));
    return refused ? new ToolError(message) : new Error(message);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#current?.catch(() => {});
    const sessions = [...this.#calls.keys()];
    for (const session of sessions) this.#expired.add(session);
    await Promise.all(sessions.map((session) => session.close()));
  }
}

/** The protocol says 404. Servers also say 400, 401 and 503. */
function hasExpired({ client }: McpSession, error: unknown): boolean {
  if (!(error instanceof sdk.SdkHttpError) || !client.transport?.sessionId) return false;
  return [400, 401, 404, 503].includes((error as SdkHttpError).status);
}
