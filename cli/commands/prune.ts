import { type Command, Option } from 'commander';
import { formatBytes } from '../../contracts/rules/sizes';
import { folderStore } from '../../index';
import { count } from '../../util/count';
import { pruneBlobs } from '../../worker';
import { findConfig } from '../config';
import { duration, type ServerFlags, withServerFlags } from '../options';
import { print, report } from '../output';
import { Session } from '../session';

interface Flags extends ServerFlags {
  olderThan: number;
  dryRun?: boolean;
}

export function define(command: Command): void {
  const olderThan = new Option('--older-than <duration>', 'spare open runs, and those that ended within this time');
  command.addOption(olderThan.argParser(duration).default(duration('90d'), '90d')).option('--dry-run', 'only count');
  withServerFlags(command).action(prune);
}

async function prune(flags: Flags): Promise<void> {
  const { olderThan, dryRun = false } = flags;
  // Only the config knows the store.
  const { client, config } = await Session.open(flags, { config: await findConfig(flags) });
  const pruned = await pruneBlobs({ client, blobs: config?.blobs ?? folderStore(), olderThan, dryRun });
  const amount = `${count(pruned.deleted, 'stored result')} (${formatBytes(pruned.bytes)})`;
  report(flags, { ...pruned, dryRun }, () =>
    print(dryRun ? `Would delete ${amount} and keep ${pruned.kept}.` : `Deleted ${amount} and kept ${pruned.kept}.`),
  );
}
