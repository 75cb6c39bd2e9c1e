import type { CallToolResult, Tool as Listed, SdkHttpError } from '@modelcontextprotocol/client';
import type { JsonObject } from '../../contracts/json';
import type { ToolPolicy } from '../../contracts/plan';
import { messageOf } from '../../contracts/text';
import { isToolError, ToolError } from '../tool-error';
import { type Session, sdk } from './connect';

/** JSON-RPC's codes for a request that was turned away unread. */
const REFUSALS: unknown[] = [-32700, -32600, -32601, -32602];
const NEVER_CONNECTED: unknown[] = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];
const PING_MS = 3000;

/** How servers built on the official SDKs report a tool that ran and then returned the wrong thing. */
export const RAN_BEFORE_FAILING = /^(MCP error -\d+: )*(Output validation error|Invalid tools\/call result)/;

/** A server's session, made anew when its process has died or it has expired. No call is ever sent twice from here. */
export class Connection {
  #current: Promise<Session> | undefined;
  #closed = false;
  readonly #expired = new WeakSet<Session>();
  /** Every open session, with the calls in flight on it. An expired one stays open until those have ended. */
  readonly #calls = new Map<Session, number>();

  constructor(
    private readonly connect: () => Promise<Session>,
    private readonly owner: string,
  ) {}

  async session(): Promise<Session> {
    const seen = this.#current;
    const session = await seen;
    if (session?.client.transport && !this.#expired.has(session)) return session;
    if (this.#closed) throw new Error('it was closed');
    // Calls that find the same session dead share one new one.
    if (this.#current === seen || !this.#current) this.#current = this.#replace(session);
    return this.#current;
  }

  async #replace(old: Session | undefined): Promise<Session> {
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

  #retire(session: Session): void {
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
      if (hasExpired(session, error)) this.#expired.add(session);
      throw this.#failure(session, error, policy);
    } finally {
      this.#calls.set(session, (this.#calls.get(session) ?? 1) - 1);
      if (this.#expired.has(session)) this.#retire(session);
    }
  }

  /** A write is sent only once, so a ping goes first to find out whether the session is still there. */
  async #ready(policy: ToolPolicy, signal: AbortSignal): Promise<Session> {
    const session = await this.session();
    if (policy.effect !== 'once') return session;
    await session.client.ping({ signal, timeout: Math.min(PING_MS, policy.timeout / 4) }).catch((error) => {
      if (hasExpired(session, error)) this.#expired.add(session);
    });
    return this.session();
  }

  /** A `ToolError` promises that nothing happened, so only a refusal becomes one. No cause is kept: it may hold secrets. */
  #failure(session: Session, error: unknown, policy: ToolPolicy): Error {
    if (isToolError(error)) return error;
    const { code, status, cause } = error as { code?: unknown; status?: number; cause?: { code?: unknown } };
    const message = `${this.owner}${status ? ` answered HTTP ${status}` : ''}: ${session.explain(error)}`;
    if (NEVER_CONNECTED.includes(cause?.code)) return new ToolError(message, { retryable: true });
    if (hasExpired(session, error)) return new ToolError(message, { retryable: policy.effect !== 'once' });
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

/** The protocol says 404. Many servers say 400. */
function hasExpired({ client }: Session, error: unknown): boolean {
  if (!(error instanceof sdk.SdkHttpError) || !client.transport?.sessionId) return false;
  const { status, message } = error as SdkHttpError;
  return status === 404 || (status === 400 && /session|not initiali[sz]ed/i.test(message));
}
