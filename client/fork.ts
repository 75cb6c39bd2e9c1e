import { setTimeout as sleep } from 'node:timers/promises';
import { assertName, type LimitOptions, toLimits } from '../contracts/rules/limits';
import { isOwnQueue, ownQueue } from '../contracts/wire/names';
import type { Delivery, ForkMode } from '../contracts/wire/state';
import { refuseUnknownSettings } from '../util/options';
import { type MessageInput, readMessage, storeFiles } from './attachments';
import { putBlob } from './blob-work';
import { ClientError, type Link } from './link';
import { describeRun, toRunInfo } from './run-info';
import { executionOptions, startOnce, toRunId } from './start';

/** The options of `run.fork`. */
export interface ForkOptions {
  /** The last turn to keep, with its outcomes. 0 keeps only the task. */
  turn: number;
  /** The new run's id. */
  id?: string;
  /** A message for the model, after that turn. */
  message?: MessageInput;
  /** That message's id, as in `send`. */
  messageId?: string;
  /**
   * The fork stands in for the later turns, so even their `once` calls with no key are not made again. `regenerate` keeps
   * the messages that follow `turn`, to be answered anew. With `edit`, `message` replaces them, and at turn 0 the task.
   */
  mode?: ForkMode;
  limits?: LimitOptions;
  /** Use the agent as it is deployed now, in place of the plan of this run. */
  replan?: boolean;
}

/** Starts a new run from a turn of the run `from`. */
export async function forkRun(
  link: Link,
  from: string,
  options: ForkOptions,
): Promise<{ id: string; started: boolean }> {
  refuseUnknownSettings(options, ['turn', 'id', 'message', 'messageId', 'mode', 'limits', 'replan'], 'fork');
  const { turn, message, messageId, mode, replan } = options;
  if (mode !== undefined && mode !== 'regenerate' && (mode !== 'edit' || message === undefined))
    throw new Error("fork: mode is 'regenerate', or 'edit' with a message.");
  const said = message === undefined ? undefined : readMessage('The message', message);
  if (messageId !== undefined) assertName('fork: messageId', messageId);
  if (!Number.isInteger(turn)) throw new Error('Give the turn to fork from, as in { turn: 3 }.');
  const limits = toLimits(options.limits, 'fork');
  for (; ; await sleep(200)) {
    const description = await describeRun(link, from);
    const { agent, task, taskQueue, execution, root, forkOf = [], labels, endedAt } = toRunInfo(description);
    if (root)
      throw new ClientError('FORK_REFUSED', `Run ${from} is a sub-agent, whose keys are with ${root}. Fork that run.`);
    const source = { id: from, execution, turn, mode };
    // Past the end, so that only the verdict travels.
    const probe = await link.query(source, 'snapshot', { from: Number.MAX_SAFE_INTEGER, turn });
    if ('refused' in probe) throw new ClientError('FORK_REFUSED', probe.refused);
    if (!probe.total && endedAt)
      throw new ClientError('FORK_REFUSED', `Run ${from} never began, so it has no turn to fork from.`);
    if (!probe.total) continue;

    const id = toRunId(options.id, agent);
    const files = said && (await storeFiles(said.files, (piece) => putBlob(link, id, taskQueue, piece)));
    const delivery: Delivery | undefined =
      said || options.limits || replan
        ? { text: said?.text, files, id: said && messageId, limits, replan: replan ? true : undefined }
        : undefined;
    const memo = { task, labels, forkOf: [...forkOf, from] };
    const start = executionOptions(link, id, { agent, source, delivery }, memo, description.priority);
    // On the source's own queue, picking up either run would resume both.
    return { id, started: await startOnce(link, isOwnQueue(taskQueue) ? ownQueue(id) : taskQueue, start) };
  }
}
