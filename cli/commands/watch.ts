import type { Command } from 'commander';
import type { RunEvent } from '../../client';
import { howToEnd } from '../describe-wait';
import { EXIT, exit, interruption } from '../exit';
import { follow } from '../follow';
import { type ServerFlags, wholeNumber, withServerFlags } from '../options';
import { note, print, toJson } from '../output';
import { Progress } from '../progress';
import { Session } from '../session';

interface Flags extends ServerFlags {
  after?: number;
}

export function define(command: Command): void {
  command
    .argument('<run>', "the run's id")
    .option('--after <cursor>', 'start behind the event with this cursor', wholeNumber(0));
  withServerFlags(command).action(watch);
}

async function watch(id: string, flags: Flags): Promise<void> {
  const session = await Session.open(flags);
  const run = session.client.get(id);
  const progress = new Progress(process.stdout);
  let cursor = String(flags.after ?? 0);
  function show(event: RunEvent): void {
    cursor = event.cursor;
    if (flags.json) print(toJson(event));
    else progress.show(event);
    if (!flags.json && (event.type === 'approval' || event.type === 'wait'))
      progress.line(howToEnd(session, { ...event, input: undefined, run: id }), 'dim');
  }
  // Nobody reads any more.
  process.stdout.once('error', () => void exit());
  const stopped = interruption();
  await session.keepWarning(run);
  const ending = await Promise.race([follow(session, run, show, cursor), stopped]);
  progress.close();
  process.exitCode = typeof ending === 'number' ? ending : EXIT[ending.status];
  if (typeof ending === 'number')
    note(`\nGo on from here with: ${session.commandLine('watch', id, '--after', cursor)}`);
}
