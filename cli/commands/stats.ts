import type { Command } from 'commander';
import { count } from '../../util/count';
import { rewriteFirst, Tally, type ToolStats } from '../../util/tool-stats';
import { printCostByLabel } from '../cost-by-label';
import { formatMs } from '../format';
import { notBlank, type ServerFlags, withServerFlags } from '../options';
import { note, print, printTable, report, warn } from '../output';
import { type RecentFlags, recentRuns, withRecentFlags } from '../recent-runs';
import { hasLoaded, Session } from '../session';

export function define(command: Command): void {
  command.option('--by <label>', 'total the cost of all runs for each value of this label', notBlank);
  withServerFlags(withRecentFlags(command)).action(stats);
}

async function stats(flags: ServerFlags & RecentFlags & { by?: string }, command: Command): Promise<void> {
  const session = await Session.open(flags);
  if (flags.by !== undefined) {
    const limit = command.getOptionValueSource('limit') === 'default' ? Number.POSITIVE_INFINITY : flags.limit;
    return printCostByLabel(flags, flags.by, await recentRuns(session, { ...flags, limit }));
  }
  const runs = await recentRuns(session, flags);
  const agentOf = new Map(runs.map(({ id, agent }) => [id, agent]));
  const tally = new Tally();
  await session.readers.each(runs, async (run) => {
    if (!(await hasLoaded(run))) return;
    for await (const event of run.events({ follow: false })) {
      if (event.type === 'outcome') tally.add(agentOf.get(run.id) ?? '', event);
      if (event.type === 'gap') warn(`The earliest calls of ${run.id} have passed retention, and are not counted.`);
    }
  });
  const tools = tally.tools();
  const advice = rewriteFirst(tools);
  report(flags, { runs: runs.length, tools, rewriteFirst: advice ?? null }, () => {
    if (!tools.length) return note(`No tool calls in ${count(runs.length, 'run')}.`);
    printTable(
      ['AGENT', 'TOOL', 'CALLS', 'INVALID', 'RETRIES', 'FAILED', 'MEDIAN', 'P95', 'OFTEN WRONG'],
      tools.map(toRow),
    );
    const verdict = advice
      ? `Rewrite ${advice.tool} of ${advice.agent} first. ${advice.why}`
      : 'No call was invalid, retried or failed.';
    print(`\nRead ${count(runs.length, 'run')}. ${verdict}`);
  });
}

function toRow({ agent, tool, calls, invalid, retries, failures, latency, fields }: ToolStats): (string | number)[] {
  const times = latency ? [formatMs(latency.medianMs), formatMs(latency.p95Ms)] : ['-', '-'];
  const wrong = fields.slice(0, 3).map(({ field, times }) => `${field} (${times})`);
  return [
    agent,
    tool,
    calls,
    `${invalid} (${Math.round((100 * invalid) / calls)}%)`,
    retries,
    failures,
    ...times,
    wrong.join(', '),
  ];
}
