import { type Command, Option } from 'commander';
import { hasLabels, type Labels } from '../../contracts/rules/labels';
import { WAIT_KINDS, type WaitKind } from '../../contracts/wire/wait';
import { describeWait, howToEnd } from '../describe-wait';
import { formatTime } from '../format';
import { labelFlag, type ServerFlags, withServerFlags } from '../options';
import { note, print, report } from '../output';
import { Session } from '../session';

interface Flags extends ServerFlags {
  label?: Labels;
  agent?: string;
  kind?: WaitKind;
}

export function define(command: Command): void {
  command
    .argument('[run]', 'only the calls of this run')
    .option('--agent <name>', "only this agent's runs")
    .addOption(labelFlag('only runs with this label'))
    .addOption(new Option('--kind <kind>', 'only waits of this kind').choices(WAIT_KINDS));
  withServerFlags(command).action(waits);
}

async function waits(id: string | undefined, flags: Flags): Promise<void> {
  const { agent, kind, label: labels } = flags;
  const session = await Session.open(flags);
  const { client } = session;
  const all =
    id === undefined
      ? await client.waits({ agent, kind, labels, limit: Number.MAX_SAFE_INTEGER })
      : await client.get((await client.get(id).describe()).root ?? id).waits();
  const found = all.filter((wait) => (kind ?? wait.kind) === wait.kind && hasLabels(wait.labels, labels));
  report(flags, found, () => {
    if (!found.length) note('No call waits.');
    for (const wait of found) {
      print(`Run ${wait.run}, since ${formatTime(wait.requestedAt)}`, 'bold');
      print(`${describeWait(wait)}\n${howToEnd(session, wait)}\n`);
    }
  });
}
