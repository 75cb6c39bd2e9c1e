import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import type { RunEvent, RunResult } from '../../client';
import { chatInput } from '../chat/input';
import { ChatView } from '../chat/view';
import { chooseAgent, loadConfig } from '../config';
import { EXIT, interruption } from '../exit';
import {
  agentFlag,
  contextFlag,
  labelFlag,
  limitsOf,
  type ServerFlags,
  type TaskFlags,
  withLimitFlags,
  withOwnRunFlags,
} from '../options';
import { note, print, toJson, warn } from '../output';
import { followOwn, newRunId, openRun, whileWorking, workerFor } from '../own-worker';
import { printEnding } from '../print-result';
import { WaitDesk } from '../wait-desk';

interface Flags extends ServerFlags, TaskFlags {
  id?: string;
}

export function define(command: Command): void {
  command.addOption(agentFlag()).addOption(contextFlag()).addOption(labelFlag('a label to find the run by'));
  withOwnRunFlags(withLimitFlags(command)).action(chat);
}

async function chat(flags: Flags): Promise<void> {
  const config = await loadConfig(flags);
  const id = flags.id ?? newRunId(chooseAgent(config.agents, flags.agent).name);
  const { session, run, known, taskQueue } = await openRun(flags, config, id);
  const agent = known?.agent ?? chooseAgent(config.agents, flags.agent).name;
  if (known && (flags.context || flags.label)) warn(`Run ${id} exists, and keeps its own context and labels.`);
  const view = new ChatView();
  const worker = await workerFor(session, config, known ?? { id, taskQueue }, view);
  const stopped = interruption();
  const input = chatInput();
  const desk = new WaitDesk(session, run, view, input.dialogue);
  let exists = Boolean(known);

  function onEvent(event: RunEvent): void {
    if (flags.json) print(toJson(event));
    else view.show(event);
    desk.notice(event);
  }

  /** Gives the cursor from which the answer can be followed. */
  async function say(text: string): Promise<string | undefined> {
    const limits = limitsOf(flags);
    if (exists) return (await run.send(text, { id: randomUUID(), limits })).cursor;
    await session.client.start(agent, { id, task: text, context: flags.context, labels: flags.label, limits });
    exists = true;
    return undefined;
  }

  /** Shows the run until it has answered. It is false when the run waits for what the input cannot give. */
  async function listen(after?: string): Promise<boolean> {
    const result: RunResult | undefined = await Promise.race([
      followOwn(session, run, onEvent, after),
      input.stuck.then(() => undefined),
    ]).finally(() => desk.close());
    process.exitCode = EXIT[result?.status ?? 'error'];
    if (result && !flags.json) view.end(result);
    if (result && result.status !== 'completed') printEnding(session, result);
    return Boolean(result);
  }

  const sayGoodbye = async (): Promise<void> => {
    await desk.close();
    if (exists) note(`Go on with: ${session.commandLine('chat', '--id', id)}`, 'dim');
  };
  async function converse(): Promise<void> {
    note(`Run ${id}, with ${agent}. Ctrl-D leaves.`, 'dim');
    view.showsMessages = true;
    let mayGoOn = !known || (await listen());
    view.showsMessages = false;
    while (mayGoOn) {
      const text = await input.next();
      if (text === undefined) break;
      if (text) mayGoOn = await listen(await say(text));
    }
    await sayGoodbye();
  }
  await whileWorking(worker, stopped, converse, sayGoodbye);
}
