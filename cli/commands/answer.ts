import type { Command } from 'commander';
import { answerTo } from '../describe-wait';
import { byFlag, type ServerFlags, withServerFlags } from '../options';
import { readText } from '../read-text';
import { Session } from '../session';

export function define(command: Command): void {
  command
    .argument('<run>', "the run's id")
    .argument('<question>', 'its id, from "perdure waits"')
    .argument('[answer]', 'the answer, or the number of a choice (default: standard input)')
    .addOption(byFlag());
  withServerFlags(command).action(
    async (id: string, question: string, given: string | undefined, flags: ServerFlags & { by?: string }) => {
      const text = await readText('answer', given);
      const session = await Session.open(flags);
      const run = session.client.get(id);
      await session.readers.once(run, async () => {
        const open = (await run.waits()).find((wait) => wait.id === question);
        await run.answer(question, answerTo(open, text), { by: flags.by });
      });
      await session.confirm(run, 'Answered.');
    },
  );
}
