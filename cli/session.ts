import { type Client, createClient, type RunHandle } from '../client';
import { isOwnQueue } from '../contracts/names';
import type { Config } from '../index';
import { findConfig } from './config';
import { commandLine } from './format';
import type { ServerFlags } from './options';
import { print, report, warn } from './output';
import { Readers } from './readers';
import { reachServer, type Server } from './server';

/** Whether a run's present execution has its plan and state. Until then, reading its events or messages waits. */
export const hasLoaded = async (run: RunHandle): Promise<boolean> => (await run.progress()).limits !== undefined;

/** One command's connection to Temporal. It lasts until the process exits. */
export class Session {
  readonly readers: Readers;

  private constructor(
    readonly flags: ServerFlags,
    readonly config: Config | undefined,
    readonly server: Server,
    readonly client: Client,
  ) {
    this.readers = new Readers(client, { address: server.address, encryption: config?.encryption });
  }

  /** The config is read wherever there is one, since it may hold the key to every payload. */
  static async open(flags: ServerFlags, given: { config?: Config; server?: Server } = {}): Promise<Session> {
    const config = given.config ?? (await findConfig(flags));
    const server = given.server ?? (await reachServer(flags));
    const { taskQueue } = flags;
    const client = await createClient({ address: server.address, taskQueue, encryption: config?.encryption });
    return new Session(flags, config, server, client);
  }

  commandLine(...args: string[]): string {
    return commandLine(this.flags, ...args);
  }

  /** A run's page in the embedded server's UI. */
  link(id: string): string | undefined {
    const { uiUrl } = this.server;
    const { namespace } = this.client.temporal.options;
    return uiUrl && `${uiUrl}/namespaces/${encodeURIComponent(namespace)}/workflows/${encodeURIComponent(id)}`;
  }

  /** What to tell the user when nothing polls a task queue. */
  async missingWorker(taskQueue: string, id?: string): Promise<string | undefined> {
    if (await this.client.hasWorker(taskQueue)) return undefined;
    return id !== undefined && isOwnQueue(taskQueue)
      ? `No worker has this run, so it waits. Pick it up with: ${this.commandLine('run', '--id', id)}`
      : `No worker polls the task queue ${taskQueue}, so its runs wait. Start one with: ${this.commandLine('worker', '--task-queue', taskQueue)}`;
  }

  async whyStalled(run: RunHandle): Promise<string | undefined> {
    const { taskQueue, endedAt, root } = await run.describe();
    return endedAt ? undefined : this.missingWorker(taskQueue, root ?? run.id);
  }

  async warnIfStalled(run: RunHandle): Promise<void> {
    const reason = await this.whyStalled(run);
    if (reason) warn(reason);
  }

  /** Says that a run was sent something, and whether any worker will act on it. */
  async confirm(run: RunHandle, text: string): Promise<void> {
    const { id, status } = await run.describe();
    report(this.flags, { id, status }, () => print(text));
    await this.warnIfStalled(run);
  }

  /** Does a request that waits for a run to load its conversation, which takes a real worker. */
  withConversation<Result>(run: RunHandle, request: () => Promise<Result>): Promise<Result> {
    return this.readers.once(run, async () => {
      const stalled = !(await hasLoaded(run)) && (await this.whyStalled(run));
      if (stalled) throw new Error(`Run ${run.id} has yet to load its conversation. ${stalled}`);
      return request();
    });
  }

  /** Warns now, and again each time that the run loses its last worker. */
  async keepWarning(run: RunHandle, say: (text: string) => void = warn): Promise<void> {
    let last: string | undefined;
    const look = async (): Promise<void> => {
      const reason = await this.whyStalled(run);
      if (reason && !last) say(reason);
      last = reason;
    };
    await look();
    // Whoever waits for the run outlasts a server's restart, and so must this.
    setInterval(() => look().catch(() => {}), 5000).unref();
  }
}
