import { readFile } from 'node:fs/promises';
import { encryptionFromEnv, type RunHandle, type StartOptions } from '../client';
import { withAttachments } from './attach';
import { chooseAgent, configFile, tryConfig } from './config';
import { limitsOf, type ServerFlags, type TaskFlags } from './options';
import { note, print, report, warn } from './output';
import { readJson, readText } from './read-text';
import { Session } from './session';

export async function taskOptions(given: string | undefined, flags: TaskFlags): Promise<StartOptions> {
  const { context, label: labels, priority: priorityKey, fairnessKey } = flags;
  return {
    task: await withAttachments(await readText('task', given, flags.file), flags.attach),
    history: flags.history === undefined ? undefined : ((await readJson('history', flags.history)) as never),
    context,
    labels,
    limits: limitsOf(flags),
    priority: priorityKey || fairnessKey ? { priorityKey, fairnessKey } : undefined,
  };
}

/** Reads a task for another process's worker, which may have agents that the config here lacks. */
export async function readTask(
  given: string | undefined,
  flags: ServerFlags & TaskFlags,
): Promise<{ session: Session; agent: string; options: StartOptions }> {
  const options = await taskOptions(given, flags);
  const { config, broken } = await tryConfig(flags);
  const agent = flags.agent ?? (config && chooseAgent(config.agents, undefined).name);
  if (agent === undefined)
    throw new Error(
      broken
        ? 'The config did not load, so it cannot name the agent. Mend it, or pass --agent.'
        : 'There is no config here to name the agent. Pass --agent or --config.',
    );
  const session = await Session.open(flags, { config, broken });
  if (broken && !encryptionFromEnv() && (await mayEncrypt(session)))
    throw new Error('Without the config, the task could not be encrypted. Mend it, or set PERDURE_ENCRYPTION_KEYS.');
  return { session, agent, options };
}

/** Whether a config that does not load seems to hold a key: it says so, or the latest run cannot be read without one. */
async function mayEncrypt({ flags, client }: Session): Promise<boolean> {
  if (/encryption/.test(await readFile(configFile(flags) ?? '', 'utf8'))) return true;
  return client
    .list()
    .next()
    .then(
      () => false,
      () => true,
    );
}

/** Only the id goes to stdout, for the next command to use. */
export async function announceStart(session: Session, run: RunHandle): Promise<void> {
  const { id, started } = run;
  report(session.flags, { id, started }, () => print(id));
  if (started) note(`Started. Follow it with: ${session.commandLine('watch', id)}`, 'dim');
  else warn(`Run ${id} exists, so nothing was started. Choose another id for a new run.`);
  await session.warnIfStalled(run);
}
