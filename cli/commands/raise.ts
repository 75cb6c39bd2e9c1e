import type { Command } from 'commander';
import type { LimitOptions } from '../../client';
import { limitsOf, type ServerFlags, withLimitFlags, withServerFlags } from '../options';
import { Session } from '../session';

export function define(command: Command): void {
  withLimitFlags(command.argument('<run>', "the run's id"));
  withServerFlags(command).action(async (id: string, flags: ServerFlags & LimitOptions) => {
    const limits = limitsOf(flags);
    if (!limits) return command.error('error: Name a limit, as a total for the whole run: for example --turns 200.');
    const session = await Session.open(flags);
    const run = session.client.get(id);
    await run.raiseLimits(limits);
    await session.confirm(run, `The limits are set. Get the answer with: ${session.commandLine('result', id)}`);
  });
}
