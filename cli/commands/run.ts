import { createHash, randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import type { RunEvent, RunHandle, RunResult, StartOptions } from '../../client';
import { messageCursor } from '../../contracts/rules/cursor';
import { clip } from '../../contracts/rules/text';
import type { Message } from '../../contracts/wire/conversation';
import { chooseAgent, loadConfig } from '../config';
import { interruption } from '../exit';
import { commandLine } from '../format';
import { taskOptions } from '../new-run';
import { limitsOf, type ServerFlags, type TaskFlags, withOwnRunFlags, withTaskFlags } from '../options';
import { note, warn } from '../output';
import { followOwn, newRunId, openRun, whileWorking, workerFor } from '../own-worker';
import { printResult } from '../print-result';
import { Progress } from '../progress';
import type { Session } from '../session';
import { WaitDesk } from '../wait-desk';

interface Flags extends ServerFlags, TaskFlags {
  id?: string;
}

export function define(command: Command): void {
  withOwnRunFlags(withTaskFlags(command)).action(runTask);
}

async function runTask(given: string | undefined, flags: Flags): Promise<void> {
  const config = await loadConfig(flags);
  const mayPickUp = flags.id !== undefined && given === undefined && flags.file === undefined;
  // What is wrong with a new run is said before any server starts.
  let options = mayPickUp ? undefined : await taskOptions(given, flags);
  const id = flags.id ?? newRunId(chooseAgent(config.agents, flags.agent).name);
  const { session, run, known, taskQueue } = await openRun(flags, config, id);

  // The same command again picks its run up. Other words are the next message.
  const followUp = known && options && textOf(options) !== known.task ? options : undefined;
  if (followUp && (flags.context || flags.history || flags.label))
    warn(`Run ${id} exists, and keeps its own context, history and labels.`);
  else if (known && !followUp && (options || flags.context || limitsOf(flags)))
    warn(
      `Run ${id} exists, and keeps its own task, context and limits. "perdure send" and "perdure raise" change a run.`,
    );
  if (known?.endedAt && !followUp) return finish(session, await run.result());
  if (!known)
    options ??= await taskOptions(given, flags).catch((error: Error) => {
      throw new Error(`There is no run ${id} to pick up, and none could be started. ${error.message}`);
    });
  const agent = known?.agent ?? chooseAgent(config.agents, flags.agent).name;

  const progress = new Progress(process.stderr, true);
  // Before the run starts, so that a config that cannot work leaves no run behind.
  const worker = await workerFor(session, config, known ?? { id, taskQueue }, progress);
  const stopped = interruption();
  const desk = new WaitDesk(session, run, progress);
  const onEvent = (event: RunEvent): void => {
    progress.show(event);
    desk.notice(event);
  };
  async function work(): Promise<void> {
    if (!known && options) await session.client.start(agent, { ...options, id, messageId: taskId(options) });
    const isNew = followUp && !(await beganWith(run, followUp, known?.task));
    const sent = isNew ? await run.send(followUp.task, { id: randomUUID(), limits: followUp.limits }) : undefined;
    note(`Run ${id}`, 'bold');
    if (session.link(id)) note(`${session.link(id)}`, 'dim');
    // An open run is told from its start, since it may already wait for a decision.
    const after = known?.endedAt && sent?.cursor;
    finish(session, await followOwn(session, run, onEvent, after).finally(() => desk.close()));
  }
  await whileWorking(worker, stopped, work, async () => {
    await desk.close();
    progress.line(`\nThe run is still open. Pick it up with: ${session.commandLine('run', '--id', id)}`);
    progress.close();
  });
}

const textOf = ({ task }: StartOptions): string => String([task].flat()[0]);
const taskId = (options: StartOptions): string => createHash('sha256').update(textOf(options)).digest('hex');

/** `listed` is only the start of a long task. One that a guardrail has changed is known by its id. */
async function beganWith(run: RunHandle, options: StartOptions, listed: string | undefined): Promise<boolean> {
  const text = textOf(options);
  const isSaid = (message: Message): boolean => message.role === 'user' && message.text === text;
  if (clip(text, 200) === listed && (await run.transcript()).some(isSaid)) return true;
  const { value } = await run.events({ after: messageCursor(taskId(options)), follow: false }).next();
  return value?.type === 'message';
}

function finish(session: Session, result: RunResult): void {
  printResult(session, result);
  const link = session.link(result.id);
  if (link)
    note(`To see it in Temporal's UI, keep "${commandLine(session.flags, 'dev')}" running and open ${link}`, 'dim');
}
