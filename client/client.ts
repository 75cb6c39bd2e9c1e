import type { Client as TemporalClient } from '@temporalio/client';
import type { Json } from '../contracts/json';
import type { Approval } from '../contracts/run';
import { refuseUnknownSettings } from '../contracts/settings';
import { type ApprovalsOptions, listApprovals } from './approvals';
import { type ClientOptions, Link } from './link';
import { RunHandle } from './run-handle';
import { type ListOptions, listRuns, type RunInfo } from './run-info';
import { createSchedule, deleteSchedule, listSchedules, type ScheduleInfo, type ScheduleOptions } from './schedules';
import { executionOptions, newRunInput, startOnce, TASK_OPTIONS, type TaskOptions, toRunId } from './start';

export interface StartOptions extends TaskOptions {
  /** Starting the same id again gives the run that exists, and starts nothing. Default: a new id. */
  id?: string;
}

/** The shape of a config, as far as the client's types need it. */
export interface AgentTypes {
  agents: readonly { name: string; output?: { parse(raw: unknown): Promise<unknown> } }[];
}

type AgentName<Config extends AgentTypes> = Config['agents'][number]['name'];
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

const ACTIVITY_QUEUE = 2;
/** A live worker polls at least once a minute, and the server remembers it for five. */
const POLL_AGE_MS = 75_000;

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
    options: StartOptions,
  ): Promise<RunHandle<OutputOf<Config, Name>>> {
    const link = this.#link;
    refuseUnknownSettings(options, [...TASK_OPTIONS, 'id'], 'start');
    const input = newRunInput(agent, options);
    const id = toRunId(options.id, agent);
    return new RunHandle(
      link,
      id,
      await startOnce(link, link.taskQueue, executionOptions(link, id, input, { task: input.task })),
    );
  }

  /** A handle for a run, made without asking the server. Name the agent as a type argument to type its output. */
  get<Name extends AgentName<Config> = AgentName<Config>>(id: string): RunHandle<OutputOf<Config, Name>> {
    return new RunHandle(this.#link, id);
  }

  list(options: ListOptions = {}): AsyncGenerator<RunInfo> {
    refuseUnknownSettings(options, ['agent', 'status', 'since'], 'list');
    return listRuns(this.#link, options);
  }

  /** The calls that wait for a person, oldest first, in all runs that a worker answers for. */
  async approvals(options: ApprovalsOptions = {}): Promise<Approval[]> {
    refuseUnknownSettings(options, ['onUnreachable'], 'approvals');
    return listApprovals(this, options);
  }

  /** Whether a worker has polled a task queue lately. One that was killed still counts for about a minute. */
  async hasWorker(taskQueue: string = this.#link.taskQueue): Promise<boolean> {
    const { workflowService, options } = this.temporal;
    const request = { namespace: options.namespace, taskQueue: { name: taskQueue }, taskQueueType: ACTIVITY_QUEUE };
    const { pollers } = await workflowService.describeTaskQueue(request);
    return pollers.some(({ lastAccessTime }) => Date.now() - Number(lastAccessTime?.seconds) * 1000 < POLL_AGE_MS);
  }

  /** Starts runs on a Temporal Schedule. */
  async schedule(agent: AgentName<Config>, options: ScheduleOptions): Promise<void> {
    refuseUnknownSettings(options, [...TASK_OPTIONS, 'id', 'cron', 'timezone', 'every'], 'schedule');
    return createSchedule(this.#link, agent, options);
  }

  schedules(): Promise<ScheduleInfo[]> {
    return listSchedules(this.#link);
  }

  /** Deletes a schedule. The runs that it started go on. */
  unschedule(id: string): Promise<void> {
    return deleteSchedule(this.#link, id);
  }

  close(): Promise<void> {
    return this.temporal.connection.close();
  }
}

/** Connects to Temporal. Pass your config's type, as in `createClient<typeof config>()`, to type names and outputs. */
export async function createClient<Config extends AgentTypes = AgentTypes>(
  options: ClientOptions = {},
): Promise<Client<Config>> {
  return new Client(await Link.open(options));
}
