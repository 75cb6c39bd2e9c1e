import type { Command } from 'commander';
import { formatTime } from '../format';
import { readTask } from '../new-run';
import { duration, queueFlag, type ServerFlags, type TaskFlags, withServerFlags, withTaskFlags } from '../options';
import { note, print, printTable, report, warn } from '../output';
import { Session } from '../session';

interface AddFlags extends ServerFlags, TaskFlags {
  taskQueue: string;
  cron?: string;
  timezone?: string;
  every?: number;
}

export function define(command: Command): void {
  const adding = command.command('add').description('Add a schedule').argument('<id>', "the schedule's id");
  withTaskFlags(adding)
    .option('--cron <expression>', 'when to start, as in "0 9 * * MON-FRI"')
    .option('--timezone <zone>', 'for --cron, as in Europe/Paris (default: UTC)')
    .option('--every <duration>', 'how often to start, in place of --cron', duration)
    .addOption(queueFlag());
  withServerFlags(adding).action(add);
  withServerFlags(command.command('list').description('List the schedules')).action(list);
  const removing = command.command('remove').description('Remove a schedule; the runs that it started go on');
  withServerFlags(removing.argument('<id>', "the schedule's id")).action(remove);
}

async function add(id: string, given: string | undefined, flags: AddFlags, command: Command): Promise<void> {
  const { cron, timezone, every } = flags;
  if ((cron === undefined) === (every === undefined)) command.error('error: Give either --cron or --every.');
  if (timezone && !cron) command.error('error: --timezone needs --cron.');
  const { session, agent, options } = await readTask(given, flags);
  await session.client.schedule(agent, { ...options, id, cron, timezone, every });
  report(flags, { id }, () => print(`Added the schedule ${id}.`));
  const missing = await session.missingWorker(flags.taskQueue);
  if (missing) warn(missing);
}

async function list(flags: ServerFlags): Promise<void> {
  const schedules = await (await Session.open(flags)).client.schedules();
  report(flags, schedules, () => {
    if (!schedules.length) return note('No schedules.');
    printTable(
      ['SCHEDULE', 'NEXT RUN'],
      schedules.map(({ id, paused, nextRuns: [next] }) => [id, paused ? 'paused' : next ? formatTime(next) : '-']),
    );
  });
}

async function remove(id: string, flags: ServerFlags): Promise<void> {
  await (await Session.open(flags)).client.unschedule(id);
  report(flags, { id }, () => print(`Removed the schedule ${id}.`));
}
