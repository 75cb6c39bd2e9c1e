import { ScheduleAlreadyRunning, ScheduleNotFoundError } from '@temporalio/client';
import { type Duration, toMs } from '../contracts/duration';
import { RUN_WORKFLOW } from '../contracts/names';
import { messageOf } from '../contracts/text';
import type { Link } from './link';
import { executionOptions, newRunInput, type TaskOptions, toRunId } from './start';

export interface ScheduleOptions extends TaskOptions {
  /** Each run's id is this, followed by its time. */
  id: string;
  /** Give either this, as in `0 9 * * MON-FRI`, or `every`. */
  cron?: string;
  /** For `cron`, as in `Europe/Paris`. Default UTC. */
  timezone?: string;
  every?: Duration;
}

export interface ScheduleInfo {
  id: string;
  paused: boolean;
  nextRuns: Date[];
}

/** Makes a Temporal Schedule that starts runs. It skips a start while its last run is still open. */
export async function createSchedule(
  link: Link,
  agent: string,
  { id, cron, timezone, every, ...task }: ScheduleOptions,
): Promise<void> {
  if ((cron === undefined) === (every === undefined)) throw new Error('Give a schedule either cron or every.');
  const input = newRunInput(agent, task);
  const scheduleId = toRunId(id ?? '', agent);
  const spec =
    cron === undefined ? { intervals: [{ every: toMs(every ?? 0, 'every') }] } : { cronExpressions: [cron], timezone };
  const start = executionOptions(link, scheduleId, input, { task: input.task });
  const action = { type: 'startWorkflow', workflowType: RUN_WORKFLOW, taskQueue: link.taskQueue, ...start } as const;
  await link.temporal.schedule.create({ scheduleId, spec, action }).catch((error: unknown) => {
    if (error instanceof ScheduleAlreadyRunning)
      throw new Error(`There is already a schedule ${id}. Delete it first, or choose another id.`);
    throw new Error(`Temporal refused the schedule. ${messageOf(error)}`);
  });
}

export async function listSchedules(link: Link): Promise<ScheduleInfo[]> {
  const found: ScheduleInfo[] = [];
  for await (const { scheduleId: id, action, state, info } of link.temporal.schedule.list())
    if (action?.workflowType === RUN_WORKFLOW) found.push({ id, paused: state.paused, nextRuns: info.nextActionTimes });
  return found;
}

export async function deleteSchedule(link: Link, id: string): Promise<void> {
  try {
    await link.temporal.schedule.getHandle(id).delete();
  } catch (error) {
    throw error instanceof ScheduleNotFoundError ? new Error(`There is no schedule ${id}.`) : error;
  }
}
