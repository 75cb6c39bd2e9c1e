import { ScheduleAlreadyRunning, ScheduleNotFoundError } from '@temporalio/client';
import { type Duration, toMs } from '../contracts/rules/duration';
import type { Labels } from '../contracts/rules/labels';
import { formatBytes, MAX } from '../contracts/rules/sizes';
import { messageOf } from '../contracts/rules/text';
import { RUN_WORKFLOW } from '../contracts/wire/names';
import { grpcCode, type Link } from './link';
import { GRPC } from './retries';
import { assertAgentName, newRun, type TaskOptions, toRunId } from './start';

/** The options of `client.schedule`. */
export interface ScheduleOptions extends TaskOptions {
  /** Each run's id is this, followed by its time. */
  id: string;
  /** Give either this, as in `0 9 * * MON-FRI`, or `every`. */
  cron?: string;
  /** For `cron`, as in `Europe/Paris`. Default UTC. */
  timezone?: string;
  every?: Duration;
}

/** A schedule, as `client.schedules` lists it. */
export interface ScheduleInfo {
  id: string;
  paused: boolean;
  nextRuns: Date[];
  /** Those that its runs get. */
  labels?: Labels;
}

/** Makes a Temporal Schedule that starts runs. It skips a start while its last run is still open. */
export async function createSchedule(
  link: Link,
  agent: string,
  { id, cron, timezone, every, ...task }: ScheduleOptions,
): Promise<void> {
  if ((cron === undefined) === (every === undefined)) throw new Error('Give a schedule either cron or every.');
  assertAgentName(agent);
  const scheduleId = toRunId(id ?? '', agent);
  const spec =
    cron === undefined ? { intervals: [{ every: toMs(every ?? 0, 'every') }] } : { cronExpressions: [cron], timezone };
  const start = await newRun(link, agent, scheduleId, task, () => {
    const limit = formatBytes((MAX.inlineAttachmentBytes / 4) * 3);
    throw new Error(`A schedule's attachments can be ${limit} together. Let a tool read larger files.`);
  });
  const action = { type: 'startWorkflow', workflowType: RUN_WORKFLOW, taskQueue: link.taskQueue, ...start } as const;
  await link.temporal.schedule
    .create({ scheduleId, spec, action, memo: task.labels && { labels: task.labels } })
    .catch((error: unknown) => {
      if (error instanceof ScheduleAlreadyRunning)
        throw new Error(`There is already a schedule ${id}. Delete it first, or choose another id.`);
      throw new Error(`Temporal refused the schedule. ${messageOf(error)}`);
    });
}

export async function listSchedules(link: Link): Promise<ScheduleInfo[]> {
  const found: ScheduleInfo[] = [];
  for await (const { scheduleId: id, action, state, info, memo } of link.temporal.schedule.list())
    if (action?.workflowType === RUN_WORKFLOW)
      found.push({
        id,
        paused: state.paused,
        nextRuns: info.nextActionTimes,
        labels: memo?.labels as Labels | undefined,
      });
  return found;
}

export async function deleteSchedule(link: Link, id: string): Promise<void> {
  try {
    const handle = link.temporal.schedule.getHandle(id);
    const { schedule } = await link.temporal.workflowService.describeSchedule({
      namespace: link.temporal.options.namespace,
      scheduleId: id,
    });
    if (schedule?.action?.startWorkflow?.workflowType?.name !== RUN_WORKFLOW)
      throw new Error(
        `The schedule ${id} starts no Perdure runs, so it is left as it is. Delete it with Temporal's own tools.`,
      );
    await handle.delete();
  } catch (error) {
    throw error instanceof ScheduleNotFoundError || grpcCode(error) === GRPC.notFound
      ? new Error(`There is no schedule ${id}.`)
      : error;
  }
}
