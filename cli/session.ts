import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, createClient, type RunHandle } from '../client';
import { DEFAULT_TASK_QUEUE, isOwnQueue } from '../contracts/wire/names';
import type { Config } from '../index';
import { folderStore } from '../worker/blobs/folder-store';
import { tryConfig } from './config';
import { commandLine } from './format';
import type { ImportError } from './import-config';
import { isPolled } from './is-polled';
import type { ServerFlags } from './options';
import { print, report, warn } from './output';
import { Readers } from './readers';
import { givenAddress, reachServer, type Server } from './server';

/** Whether a run's present execution has its plan and state. Until then, reading its events or messages waits. */
export const hasLoaded = async (run: RunHandle): Promise<boolean> => (await run.progress()).limits !== undefined;

const TAKEOVER_MS = 5000;

/** One command's connection to Temporal. It lasts until the process exits. */
export class Session {
  readonly readers: Readers;

  private constructor(
    readonly flags: ServerFlags,
    readonly config: Config | undefined,
    readonly server: Server,
    readonly client: Client,
  ) {
    this.readers = new Readers(client, { address: server.address, encryption: config?.encryption }, (queue) =>
      this.hasWorker(queue),
    );
  }

  /** The config is read wherever there is one, since it may hold the key to every payload. */
  static async open(
    flags: ServerFlags,
    given: { config?: Config; broken?: ImportError; server?: Server } = {},
  ): Promise<Session> {
    const { config, broken } = given.config || given.broken ? given : await tryConfig(flags);
    const server = given.server ?? (await reachServer(flags));
    const { taskQueue } = flags;
    // The default folder is the workers' only where they share this folder's server.
    const blobs = config?.blobs ?? (givenAddress(flags) || broken ? undefined : folderStore());
    const client = await createClient({
      address: server.address,
      taskQueue,
      encryption: config?.encryption,
      blobs,
      live: config?.live,
    });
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

  async hasWorker(taskQueue: string): Promise<boolean> {
    return this.readers.served.has(taskQueue) || isPolled(this.client, taskQueue, { local: !givenAddress(this.flags) });
  }

  /** What to tell the user when nothing polls a task queue. */
  async missingWorker(taskQueue: string, id?: string): Promise<string | undefined> {
    if (await this.hasWorker(taskQueue)) return undefined;
    // That worker may be `perdure dev`, which soon takes the run over.
    if (isOwnQueue(taskQueue) && !givenAddress(this.flags) && (await this.hasWorker(DEFAULT_TASK_QUEUE)))
      for (const until = Date.now() + TAKEOVER_MS; Date.now() < until; await sleep(200))
        if (await this.hasWorker(taskQueue)) return undefined;
    return id !== undefined && isOwnQueue(taskQueue)
      ? `No worker has this run, so it waits. Pick it up with: ${this.commandLine('run', '--id', id)}${givenAddress(this.flags) ? '' : `\nOr keep "${this.commandLine('dev')}" running.`}`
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
