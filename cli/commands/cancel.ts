import type { Command } from 'commander';
import { type ServerFlags, withServerFlags } from '../options';
import { Session } from '../session';

export function define(command: Command): void {
  withServerFlags(command.argument('<run>', "the run's id")).action(async (id: string, flags: ServerFlags) => {
    const session = await Session.open(flags);
    const run = session.client.get(id);
    const { endedAt, status } = await run.describe();
    await run.cancel();
    await session.confirm(run, endedAt ? `Run ${id} had already ended: ${status}.` : `Run ${id} is being cancelled.`);
  });
}
