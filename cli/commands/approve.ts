import type { Command } from 'commander';
import type { JsonObject } from '../../contracts/rules/json';
import { jsonObject, type ServerFlags, withDecisionFlags } from '../options';
import { Session } from '../session';

interface Flags extends ServerFlags {
  input?: JsonObject;
  by?: string;
}

export function define(command: Command): void {
  command.option('--input <json>', "arguments to use in place of the model's", jsonObject);
  withDecisionFlags(command).action(async (id: string, approval: string, flags: Flags) => {
    const { input, by } = flags;
    const session = await Session.open(flags);
    const run = session.client.get(id);
    const approve = (): Promise<void> => run.approve(approval, { input, by });
    // A temporary worker has no schema to check them against.
    const stalled = input && (await session.whyStalled(run));
    if (stalled) throw new Error(`Nothing was decided: edited arguments are checked by a worker. ${stalled}`);
    await (input ? approve() : session.readers.once(run, approve));
    await session.confirm(run, 'Approved.');
  });
}
