import type { Client as TemporalClient } from '@temporalio/client';
import type { Json, JsonObject } from '../contracts/rules/json';
import { assertLabels } from '../contracts/rules/labels';
import type { Approval } from '../contracts/wire/run';
import { refuseUnknownSettings } from '../util/options';
import { type ApprovalsOptions, listApprovals } from './approvals';
import { type ClientOptions, Link } from './link';
import { type ListOptions, listRuns } from './list-runs';
import { listWaits, type WaitsOptions, type WaitsPage } from './list-waits';
import { RunHandle } from './run-handle';
import type { RunInfo } from './run-info';
import { createSchedule, deleteSchedule, listSchedules, type ScheduleInfo, type ScheduleOptions } from './schedules';
import { assertAgentName, newRun, startOnce, TASK_OPTIONS, type TaskOptions, toRunId } from './start';

/** The options of `client.start`. */
export interface StartOptions<Context = JsonObject> extends TaskOptions<Context> {
  /** Up to 160 characters. The same id again gives the run that exists, and starts nothing. Default: a new id. */
  id?: string;
  /** The task's id as a message, so that a `send` with the same id adds nothing. */
  messageId?: string;
}

/** The shape of a config, as far as the client's types need it. */
export interface AgentTypes {
  agents: readonly { name: string; output?: { parse(raw: unknown): Promise<unknown> } }[];
}

type AgentName<Config extends AgentTypes> = Config['agents'][number]['name'];
type ContextOf<Config extends AgentTypes, Name> =
  Extract<Config['agents'][number], { name: Name }> extends { context?: { _zod: { input: infer Context } } }
    ? unknown extends Context
      ? JsonObject
      : Context & JsonObject
    : JsonObject;
type ValueOf<Parsed> = Parsed extends { ok: true; value: infer Value }
  ? unknown extends Value
    ? Json
    : AsJson<Value>
  : never;
type AsJson<Value> = Value extends Date | bigint ? string : { [Key in keyof Value]: AsJson<Value[Key]> };
type OutputOf<Config extends AgentTypes, Name> =
  string extends AgentName<Config>
    ? Json
    : ValueOf<Awaited<ReturnType<NonNullable<Extract<Config['agents'][number], { name: Name }>['output']>['parse']>>>;

/** Starts, finds and steers runs. Make one with `createClient`. */
export class Client<Config extends AgentTypes = AgentTypes> {
  readonly #link: Link;

  constructor(link: Link) {
    this.#link = link;
  }

  /** Temporal's own client, on the same connection. */
  get temporal(): TemporalClient {
    return this.#link.temporal;
  }

  /** Starts a run. It waits in the queue until a worker polls, and fails there if no worker knows the agent. */
  async start<Name extends AgentName<Config>>(
    agent: Name,
    options: StartOptions<string extends AgentName<Config> ? JsonObject : ContextOf<Config, Name>>,
  ): Promise<RunHandle<OutputOf<Config, Name>>> {
    const link = this.#link;
    refuseUnknownSettings(options, [...TASK_OPTIONS, 'id', 'messageId'], 'start');
    assertAgentName(agent);
    const id = toRunId(options.id, agent);
    const start = await newRun(link, agent, id, options as StartOptions);
    return new RunHandle(link, id, await startOnce(link, link.taskQueue, start));
  }

  /** A handle for a run, made without asking the server. Name the agent as a type argument to type its output. */
  get<Name extends AgentName<Config> = AgentName<Config>>(id: string): RunHandle<OutputOf<Config, Name>> {
    return new RunHandle(this.#link, id);
  }

  /**
   * The open runs, and then the latest to end. Where the server lacks Perdure's search attributes, the client filters,
   * which is slower.
   */
  list(options: ListOptions = {}): AsyncGenerator<RunInfo> {
    refuseUnknownSettings(options, ['agent', 'status', 'since', 'labels', 'after'], 'list');
    assertLabels(options.labels);
    return listRuns(this.#link, options);
  }

  /**
   * The calls that wait for a person, oldest first, in all runs that a worker answers for. For about a minute after a
   * worker dies, its runs hold the list up, 30 s at a time.
   */
  async approvals(options: ApprovalsOptions = {}): Promise<Approval[]> {
    refuseUnknownSettings(options, ['onUnreachable'], 'approvals');
    return listApprovals(this, options);
  }

  /**
   * One page of the open waits in all runs. It reads Temporal's listing, so it needs no worker and may lag a moment. Of
   * a run with over 100 waits, only a worker can give the rest.
   */
  async waits(options: WaitsOptions = {}): Promise<WaitsPage> {
    refuseUnknownSettings(options, ['labels', 'agent', 'kind', 'limit', 'after'], 'waits');
    assertLabels(options.labels);
    return listWaits(this.#link, options);
  }

  /** Whether a worker has polled a task queue lately. One that was killed still counts for about a minute. */
  async hasWorker(taskQueue: string = this.#link.taskQueue): Promise<boolean> {
    return this.#link.hasWorker(taskQueue);
  }

  /** Starts runs on a Temporal Schedule. A start is skipped while the last run is open. Attachments can be 192 KiB. */
  async schedule(agent: AgentName<Config>, options: ScheduleOptions): Promise<void> {
    refuseUnknownSettings(options, [...TASK_OPTIONS, 'id', 'cron', 'timezone', 'every'], 'schedule');
    return createSchedule(this.#link, agent, options);
  }

  /** Perdure's schedules, and no other program's. */
  schedules(): Promise<ScheduleInfo[]> {
    return listSchedules(this.#link);
  }

  /** Deletes a schedule. The runs that it started go on. */
  unschedule(id: string): Promise<void> {
    return deleteSchedule(this.#link, id);
  }

  close(): Promise<void> {
    this.#link.live.close();
    return this.temporal.connection.close();
  }
}

/** Connects to Temporal. Pass your config's type, as in `createClient<typeof config>()`, to type names and outputs. */
export async function createClient<Config extends AgentTypes = AgentTypes>(
  options: ClientOptions = {},
): Promise<Client<Config>> {
  return new Client(await Link.open(options));
}
