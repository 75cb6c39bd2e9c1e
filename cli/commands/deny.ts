import type { Command } from 'commander';
import { type ServerFlags, withDecisionFlags } from '../options';
import { Session } from '../session';

interface Flags extends ServerFlags {
  reason?: string;
  by?: string;
}

export function define(command: Command): void {
  command.option('--reason <text>', 'what the model reads');
  withDecisionFlags(command).action(async (id: string, approval: string, flags: Flags) => {
    const session = await Session.open(flags);
    const run = session.client.get(id);
    await session.readers.once(run, () => run.deny(approval, { reason: flags.reason, by: flags.by }));
    await session.confirm(run, 'Denied.');
  });
}
