import type { Command } from 'commander';
import type { RunInfo } from '../../client';
import type { Approval } from '../../contracts/wire/run';
import { toApproval } from '../../contracts/wire/wait';
import { describeWait, howToEnd } from '../describe-wait';
import { formatTime } from '../format';
import { type ServerFlags, withServerFlags } from '../options';
import { note, print, report } from '../output';
import { Session } from '../session';

export function define(command: Command): void {
  withServerFlags(command.argument('[run]', 'only the calls of this run')).action(approvals);
}

async function approvals(id: string | undefined, flags: ServerFlags): Promise<void> {
  const session = await Session.open(flags);
  const { client, readers } = session;
  const runs: RunInfo[] = [];
  if (id === undefined) for await (const run of client.list({ status: 'waiting' })) runs.push(run);
  else {
    const run = await client.get(id).describe();
    if (run.root) note(`Run ${id} is a sub-agent, whose calls wait with those of ${run.root}.`, 'dim');
    runs.push(run.root ? await client.get(run.root).describe() : run);
  }
  const open = runs.filter(({ endedAt }) => !endedAt);
  const waiting: Approval[] = [];
  for (const { id: each } of open) {
    const run = client.get(each);
    const waits = await run.waits();
    const isWhole = waits.length > 0 && !waits.some(({ clipped }) => clipped);
    if (isWhole) waiting.push(...waits.filter(({ kind }) => kind === 'approval').map(toApproval));
    else waiting.push(...(await readers.once(run, () => run.approvals())));
  }
  waiting.sort((a, b) => a.requestedAt.localeCompare(b.requestedAt));
  report(flags, waiting, () => {
    if (!waiting.length) note('No call waits for approval.');
    for (const approval of waiting) {
      print(`Run ${approval.run}, since ${formatTime(approval.requestedAt)}`, 'bold');
      print(`${describeWait(approval)}\n${howToEnd(session, approval)}\n`);
    }
  });
}
