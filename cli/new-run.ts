import type { RunHandle, StartOptions } from '../client';
import { chooseAgent, findConfig } from './config';
import { limitsOf, type ServerFlags, type TaskFlags } from './options';
import { note, print, report, warn } from './output';
import { readText } from './read-text';
import { Session } from './session';

export async function taskOptions(given: string | undefined, flags: TaskFlags): Promise<StartOptions> {
  return { task: await readText('task', given, flags.file), context: flags.context, limits: limitsOf(flags) };
}

/** Reads a task for another process's worker, which may have agents that the config here lacks. */
export async function readTask(
  given: string | undefined,
  flags: ServerFlags & TaskFlags,
): Promise<{ session: Session; agent: string; options: StartOptions }> {
  const options = await taskOptions(given, flags);
  const config = await findConfig(flags);
  const agent = flags.agent ?? (config && chooseAgent(config.agents, undefined).name);
  if (agent === undefined) throw new Error('There is no config here to name the agent. Pass --agent or --config.');
  return { session: await Session.open(flags, { config }), agent, options };
}

/** Only the id goes to stdout, for the next command to use. */
export async function announceStart(session: Session, run: RunHandle): Promise<void> {
  const { id, started } = run;
  report(session.flags, { id, started }, () => print(id));
  if (started) note(`Started. Follow it with: ${session.commandLine('watch', id)}`, 'dim');
  else warn(`Run ${id} exists, so nothing was started. Choose another id for a new run.`);
  await session.warnIfStalled(run);
}
