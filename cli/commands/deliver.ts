import type { Command } from 'commander';
import type { Json } from '../../contracts/rules/json';
import type { DeliveryStatus } from '../../contracts/wire/wait';
import { jsonValue, type ServerFlags, withServerFlags } from '../options';
import { print, report } from '../output';
import { readJson } from '../read-text';
import { Session } from '../session';

const SAID: Record<DeliveryStatus, string> = {
  delivered: 'Delivered.',
  held: 'The run holds it until a call waits for this name, and checks it then.',
  repeated: 'That event was already delivered, so nothing changed.',
};

export function define(command: Command): void {
  command
    .argument('<run>', "the run's id")
    .argument('<name>', 'the name that the tool gave to waitFor')
    .argument('[result]', "the call's result, as JSON (default: null)", jsonValue)
    .option('--file <path>', 'read the result from a JSON file, or with - from standard input');
  withServerFlags(command).action(
    async (id: string, name: string, given: { value: Json } | undefined, flags: ServerFlags & { file?: string }) => {
      if (given && flags.file !== undefined)
        return command.error('error: Give the result as an argument or with --file, not both.');
      const value = flags.file === undefined ? given?.value : await readJson('result', flags.file);
      const session = await Session.open(flags);
      const run = session.client.get(id);
      const status = await run.deliver(name, value);
      report(flags, { id, status }, () => print(SAID[status]));
      await session.warnIfStalled(run);
    },
  );
}
