import type { Command } from 'commander';
import { type ServerFlags, withServerFlags } from '../options';
import { printResult } from '../print-result';
import { Session } from '../session';

export function define(command: Command): void {
  withServerFlags(command.argument('<run>', "the run's id")).action(async (id: string, flags: ServerFlags) => {
    const session = await Session.open(flags);
    const run = session.client.get(id);
    await session.keepWarning(run);
    printResult(session, await run.result());
  });
}
