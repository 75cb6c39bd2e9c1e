import type { Command } from 'commander';
import type { LimitOptions } from '../../client';
import { limitsOf, type ServerFlags, withLimitFlags, withServerFlags } from '../options';
import { readText } from '../read-text';
import { Session } from '../session';

interface Flags extends ServerFlags, LimitOptions {
  file?: string;
}

export function define(command: Command): void {
  command
    .argument('<run>', "the run's id")
    .argument('[message]', 'what to tell the model (default: standard input)')
    .option('--file <path>', 'read the message from a UTF-8 file');
  withServerFlags(withLimitFlags(command)).action(async (id: string, given: string | undefined, flags: Flags) => {
    const message = await readText('message', given, flags.file);
    const session = await Session.open(flags);
    const run = session.client.get(id);
    await run.send(message, { limits: limitsOf(flags) });
    await session.confirm(run, `Sent. Get the answer with: ${session.commandLine('result', id)}`);
  });
}
