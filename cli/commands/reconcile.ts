import { type Command, Option } from 'commander';
import type { Json } from '../../contracts/rules/json';
import { byFlag, jsonValue, type ServerFlags, withServerFlags } from '../options';
import { Session } from '../session';

interface Flags extends ServerFlags {
  applied?: boolean;
  notApplied?: boolean;
  result?: { value: Json };
  by?: string;
}

export function define(command: Command): void {
  command
    .argument('<run>', "the run's id")
    .argument('<call>', 'its id, from "perdure unknown"')
    .option('--applied', 'the call took effect')
    .option('--result <json>', 'what the model reads as its result', jsonValue)
    .addOption(new Option('--not-applied', 'it did not, and may be made again').conflicts(['applied', 'result']))
    .addOption(byFlag());
  withServerFlags(command).action(async (id: string, call: string, flags: Flags) => {
    const { applied, notApplied, result, by } = flags;
    if (!applied && !notApplied) return command.error('error: Say what happened, with --applied or --not-applied.');
    const session = await Session.open(flags);
    const run = session.client.get(id);
    const finding = applied ? ({ applied, result: result?.value, by } as const) : ({ applied: false, by } as const);
    await session.withConversation(run, () => run.reconcile(call, finding));
    await session.confirm(run, 'Settled.');
  });
}
