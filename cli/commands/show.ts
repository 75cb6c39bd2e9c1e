import type { Command } from 'commander';
import type { RunProgress } from '../../client';
import { clip } from '../../contracts/rules/text';
import { describeWait, howToEnd } from '../describe-wait';
import { formatLabels, formatMs, formatTime, formatUsage, formatWaits } from '../format';
import { type ServerFlags, withServerFlags } from '../options';
import { print, printTable, report, toJson } from '../output';
import { Session } from '../session';

export function define(command: Command): void {
  withServerFlags(command.argument('<run>', "the run's id")).action(show);
}

async function show(id: string, flags: ServerFlags): Promise<void> {
  const session = await Session.open(flags);
  const run = session.client.get(id);
  const [progress, approvals, all] = await session.readers.read(run, () =>
    Promise.all([run.progress(), run.approvals(), run.waits()]),
  );
  const waits = [
    ...approvals.map((each) => ({ ...each, kind: 'approval' }) as const),
    ...all.filter(({ kind }) => kind !== 'approval'),
  ];
  const info = await run.describe();
  const result = info.endedAt && (await run.result());
  const { limits, waitingOn } = progress;
  // A follow-up that no worker has taken has yet to load its counts.
  const { turns = 0, usage = progress.usage } = limits || !info.usage ? progress : info;
  report(flags, { ...info, turns, usage, limits, waitingOn, approvals, waits, result }, () => {
    const answer = result?.output === undefined ? result?.text : toJson(result.output);
    const fields = {
      Agent: info.agent,
      Status: info.status,
      'Waits on': formatWaits(waitingOn, 500),
      Reason: result?.reason,
      Task: info.task,
      Labels: formatLabels(info.labels),
      Answer: answer && clip(answer, 200),
      Used: formatUsage({ turns, usage }),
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
    for (const wait of waits) print(`\n${describeWait(wait)}\n${howToEnd(session, wait)}`);
  });
  await session.warnIfStalled(run);
}

function formatLimits(limits: RunProgress['limits']): string {
  return Object.entries(limits ?? {})
    .map(([name, limit]) => `${name} ${name === 'time' ? formatMs(limit) : limit}`)
    .join(', ');
}
