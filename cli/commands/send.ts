import type { Command } from 'commander';
import type { LimitOptions } from '../../client';
import { withAttachments } from '../attach';
import {
  attachFlag,
  limitsOf,
  notBlank,
  replanFlag,
  type ServerFlags,
  withLimitFlags,
  withServerFlags,
} from '../options';
import { readText } from '../read-text';
import { Session } from '../session';

interface Flags extends ServerFlags, LimitOptions {
  file?: string;
  replan?: boolean;
  id?: string;
  attach?: string[];
}

export function define(command: Command): void {
  command
    .argument('<run>', "the run's id")
    .argument('[message]', 'what to tell the model (default: standard input)')
    .option('--file <path>', 'read the message from a UTF-8 file')
    .option('--id <id>', "the message's id; the same id again adds nothing", notBlank)
    .addOption(attachFlag())
    .addOption(replanFlag());
  withServerFlags(withLimitFlags(command)).action(async (id: string, given: string | undefined, flags: Flags) => {
    const message = await withAttachments(await readText('message', given, flags.file), flags.attach);
    const session = await Session.open(flags);
    const run = session.client.get(id);
    await run.send(message, { id: flags.id, limits: limitsOf(flags), replan: flags.replan });
    await session.confirm(run, `Sent. Get the answer with: ${session.commandLine('result', id)}`);
  });
}
