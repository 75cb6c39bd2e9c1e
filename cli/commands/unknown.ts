import type { Command } from 'commander';
import { type ServerFlags, withServerFlags } from '../options';
import { note, print, report, toJson } from '../output';
import { Session } from '../session';

export function define(command: Command): void {
  withServerFlags(command.argument('<run>', "the run's id")).action(async (id: string, flags: ServerFlags) => {
    const session = await Session.open(flags);
    const run = session.client.get(id);
    const calls = await session.withConversation(run, () => run.unknownOutcomes());
    report(flags, calls, () => {
      if (!calls.length) note('No outcome is unknown.');
      for (const call of calls) {
        const reconcile = session.commandLine('reconcile', id, call.id);
        print(`${call.tool} ${call.input ? toJson(call.input) : ''}`, 'bold');
        print(`Called by run ${call.run}, with the idempotency key ${call.id}.`);
        print(`  ${reconcile} --applied --result JSON\n  ${reconcile} --not-applied\n`);
      }
    });
  });
}
