import type { Command } from 'commander';
import type { LimitOptions } from '../../client';
import { announceStart } from '../new-run';
import {
  limitsOf,
  notBlank,
  replanFlag,
  type ServerFlags,
  wholeNumber,
  withLimitFlags,
  withServerFlags,
} from '../options';
import { Session } from '../session';

interface Flags extends ServerFlags, LimitOptions {
  turn: number;
  id?: string;
  message?: string;
  replan?: boolean;
}

export function define(command: Command): void {
  command
    .argument('<run>', 'the run to fork')
    .requiredOption('--turn <n>', 'the last turn to keep; 0 keeps only the task', wholeNumber(0))
    .option('--id <id>', "the new run's id", notBlank)
    .option('--message <text>', 'what to tell the model after that turn', notBlank)
    .addOption(replanFlag());
  withServerFlags(withLimitFlags(command)).action(async (source: string, flags: Flags) => {
    const { turn, id, message, replan } = flags;
    const session = await Session.open(flags);
    const run = session.client.get(source);
    const fork = await session.withConversation(run, () =>
      run.fork({ turn, id, message, replan, limits: limitsOf(flags) }),
    );
    await announceStart(session, fork);
  });
}
