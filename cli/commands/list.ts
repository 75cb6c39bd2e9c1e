import { type Command, Option } from 'commander';
import { clip } from '../../contracts/rules/text';
import { RUN_PHASES } from '../../contracts/wire/run';
import { formatDollars, formatLabels, formatTime, formatWaits } from '../format';
import { type ServerFlags, withServerFlags } from '../options';
import { note, oneLine, printTable, report } from '../output';
import { type RecentFlags, recentRuns, withRecentFlags } from '../recent-runs';
import { Session } from '../session';

export function define(command: Command): void {
  withRecentFlags(command).addOption(new Option('--status <status>', 'only runs with this status').choices(RUN_PHASES));
  withServerFlags(command).action(list);
}

async function list(flags: ServerFlags & RecentFlags): Promise<void> {
  const runs = await recentRuns(await Session.open(flags), flags);
  report(flags, runs, () => {
    if (!runs.length) return note('No runs.');
    printTable(
      ['RUN', 'AGENT', 'STATUS', 'ENDED', 'TASK', 'COST', 'LABELS', 'WAITS ON'],
      runs.map(({ id, agent, status, endedAt, task, usage, labels, waitingOn }) => [
        id,
        agent,
        status,
        endedAt ? formatTime(endedAt) : '-',
        clip(oneLine(task), 50),
        usage ? formatDollars(usage.dollars) : '-',
        formatLabels(labels),
        formatWaits(waitingOn, 100) ?? '',
      ]),
    );
  });
}
