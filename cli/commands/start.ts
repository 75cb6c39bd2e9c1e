import type { Command } from 'commander';
import { announceStart, readTask } from '../new-run';
import { notBlank, queueFlag, type ServerFlags, type TaskFlags, withServerFlags, withTaskFlags } from '../options';

interface Flags extends ServerFlags, TaskFlags {
  id?: string;
}

export function define(command: Command): void {
  withTaskFlags(command)
    .option('--id <id>', "the run's id; the same id never starts a second run", notBlank)
    .addOption(queueFlag());
  withServerFlags(command).action(async (given: string | undefined, flags: Flags) => {
    const { session, agent, options } = await readTask(given, flags);
    await announceStart(session, await session.client.start(agent, { ...options, id: flags.id }));
  });
}
