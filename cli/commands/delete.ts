import type { Command } from 'commander';
import type { DeleteOptions, Deletion } from '../../client';
import type { Labels } from '../../contracts/rules/labels';
import { count } from '../../util/count';
import { labelFlag, queueFlag, type ServerFlags, withServerFlags } from '../options';
import { print, report, warn } from '../output';
import { Session } from '../session';

interface Flags extends ServerFlags, DeleteOptions {
  label?: Labels;
}

export function define(command: Command): void {
  command
    .argument('[run]', "the run's id")
    .addOption(labelFlag('all runs with this label'))
    .option('--cancel', 'cancel an open run first, in place of refusing')
    .option('--forks', 'also delete the runs that were forked from it')
    .addOption(queueFlag());
  withServerFlags(command).action(async (given: string | undefined, flags: Flags) => {
    const { label: labels, cancel, forks } = flags;
    if ((given === undefined) === (labels === undefined))
      return command.error("error: Give either a run's id or --label.");
    const { client } = await Session.open(flags);
    const ids = given === undefined ? [] : [given];
    if (labels)
      for await (const { id, root, endedAt } of client.list({ labels })) {
        if (!endedAt && !cancel)
          throw new Error(`Run ${id} is open, so nothing was deleted. Let it end, or pass --cancel.`);
        if (!root) ids.push(id);
      }
    const deletions: Deletion[] = [];
    for (const id of ids) deletions.push(await client.get(id).delete({ cancel, forks }));
    const runs = [...new Set(deletions.flatMap((each) => each.runs))];
    const blobsPending = deletions.some((each) => each.blobsPending);
    report(flags, { runs, blobsPending }, () =>
      print(
        runs.length
          ? `Deleted ${count(runs.length, 'run')}. Temporal may list them for another minute.`
          : 'There was no such run.',
      ),
    );
    if (blobsPending)
      warn('No worker is there to erase stored results and attachments. The next one to start does that.');
  });
}
