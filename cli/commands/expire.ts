import type { Command } from 'commander';
import { type ServerFlags, withServerFlags } from '../options';
import { Session } from '../session';

export function define(command: Command): void {
  command.argument('<run>', "the run's id").argument('<wait>', 'its id, from "perdure waits"');
  withServerFlags(command).action(async (id: string, wait: string, flags: ServerFlags) => {
    const session = await Session.open(flags);
    const run = session.client.get(id);
    await session.readers.once(run, () => run.expire(wait));
    await session.confirm(run, 'The wait has ended.');
  });
}
