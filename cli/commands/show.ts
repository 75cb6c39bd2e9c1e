import type { Command } from 'commander';
import type { RunProgress } from '../../client';
import { clip } from '../../contracts/text';
import { describeApproval, howToDecide } from '../ask-approval';
import { formatMs, formatTime, formatUsage } from '../format';
import { type ServerFlags, withServerFlags } from '../options';
import { print, printTable, report, toJson } from '../output';
import { Session } from '../session';

export function define(command: Command): void {
  withServerFlags(command.argument('<run>', "the run's id")).action(show);
}

async function show(id: string, flags: ServerFlags): Promise<void> {
  const session = await Session.open(flags);
  const run = session.client.get(id);
  const [progress, approvals] = await session.readers.once(run, () => Promise.all([run.progress(), run.approvals()]));
  const info = await run.describe();
  const result = info.endedAt && (await run.result());
  const { turns, usage, limits } = progress;
  report(flags, { ...info, turns, usage, limits, approvals, result }, () => {
    const answer = result?.output === undefined ? result?.text : toJson(result.output);
    const fields = {
      Agent: info.agent,
      Status: info.status,
      Reason: result?.reason,
      Task: info.task,
      Answer: answer && clip(answer, 200),
      Used: formatUsage(progress),
      Limits: formatLimits(limits),
      Ended: info.endedAt && formatTime(info.endedAt),
      'Task queue': info.taskQueue,
      'Sub-agent of': info.root,
      'Fork of': info.forkOf?.at(-1),
      UI: session.link(id)?.concat(' (while "perdure dev" runs)'),
    };
    printTable(
      ['Run', id],
      Object.entries(fields).flatMap(([name, value]) => (value ? [[name, value]] : [])),
    );
    for (const approval of approvals) print(`\n${describeApproval(approval)}\n${howToDecide(session, approval)}`);
  });
  await session.warnIfStalled(run);
}

function formatLimits(limits: RunProgress['limits']): string {
  return Object.entries(limits ?? {})
    .map(([name, limit]) => `${name} ${name === 'time' ? formatMs(limit) : limit}`)
    .join(', ');
}
