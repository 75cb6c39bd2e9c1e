import type { Command } from 'commander';
import type { RunInfo, RunPhase } from '../client';
import type { Labels } from '../contracts/rules/labels';
import { duration, labelFlag, wholeNumber } from './options';
import { note } from './output';
import type { Session } from './session';

export interface RecentFlags {
  agent?: string;
  status?: RunPhase;
  since?: number;
  label?: Labels;
  limit: number;
}

export function withRecentFlags(command: Command): Command {
  return command
    .option('--agent <name>', "only this agent's runs")
    .addOption(labelFlag('only runs with this label'))
    .option('--since <duration>', 'only runs that are open, or ended within this time', duration)
    .option('--limit <n>', 'the most runs to read', wholeNumber(1), 50);
}

/** Open runs, then the latest to end. */
export async function recentRuns(
  { client }: Session,
  { agent, status, since, label, limit }: RecentFlags,
): Promise<RunInfo[]> {
  const runs: RunInfo[] = [];
  const from = since === undefined ? undefined : new Date(Math.max(0, Date.now() - since));
  for await (const run of client.list({ agent, status, since: from, labels: label })) {
    if (runs.length === limit) {
      note(`There are more runs than the ${limit} read here. Raise --limit to include them.`, 'dim');
      break;
    }
    runs.push(run);
  }
  return runs;
}
