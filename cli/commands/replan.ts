import type { Command } from 'commander';
import { ClientError } from '../../client';
import { count } from '../../util/count';
import { EXIT } from '../exit';
import { notBlank, type ServerFlags, withServerFlags } from '../options';
import { print, report, warn } from '../output';
import { Session } from '../session';

interface Flags extends ServerFlags {
  agent?: string;
}

export function define(command: Command): void {
  command.argument('[run]', "the run's id").option('--agent <name>', 'all open runs of this agent', notBlank);
  withServerFlags(command).action(async (id: string | undefined, flags: Flags) => {
    if ((id === undefined) === (flags.agent === undefined))
      return command.error("error: Give either a run's id or --agent.");
    const session = await Session.open(flags);
    if (id === undefined) return replanAll(session, flags);
    const run = session.client.get(id);
    await run.replan();
    await session.confirm(run, 'From its next turn, the run uses the agent as it is deployed then.');
  });
}

async function replanAll({ client }: Session, flags: Flags): Promise<void> {
  const runs: string[] = [];
  for await (const { id, endedAt } of client.list({ agent: flags.agent, since: new Date() })) {
    if (endedAt) continue;
    try {
      await client.get(id).replan();
      runs.push(id);
    } catch (error) {
      if (!(error instanceof ClientError)) throw error;
      if (error.code === 'SUB_AGENT_ENDED') continue;
      warn(error.message);
      process.exitCode = EXIT.error;
    }
  }
  report(flags, { runs }, () =>
    print(`${count(runs.length, 'open run')} of ${flags.agent} will take a new plan at the next turn.`),
  );
}
