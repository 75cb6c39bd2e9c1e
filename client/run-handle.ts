import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowNotFoundError } from '@temporalio/client';
import type { Message } from '../contracts/conversation';
import type { Json, JsonObject } from '../contracts/json';
import { assertMessage, type LimitOptions, toLimits } from '../contracts/limits';
import { isOwnQueue, ownQueue, RUN_WORKFLOW, SIGNALS, UPDATES } from '../contracts/names';
import { readPages } from '../contracts/page';
import type { RunProgress } from '../contracts/queries';
import type { Approval, RunEvent, RunResult } from '../contracts/run';
import { refuseUnknownSettings } from '../contracts/settings';
import type { Delivery } from '../contracts/state';
import { decide } from './decide';
import { type EventOptions, runEvents } from './events';
import { ClientError, type Link } from './link';
import { awaitResult } from './result';
import { describeRun, isBeingCancelled, type RunInfo, toRunInfo } from './run-info';
import { executionOptions, startOnce, toRunId } from './start';

export interface ForkOptions {
  /** The last turn to keep, with its outcomes. 0 keeps only the task. */
  turn: number;
  /** The new run's id. */
  id?: string;
  /** A message for the model, after that turn. */
  message?: string;
  limits?: LimitOptions;
}

/** One run. `result`, `describe`, `send`, `raiseLimits` and `cancel` need only the server; the rest need a worker. */
export class RunHandle<Output = Json> {
  readonly #link: Link;

  /** Get one from `client.start` or `client.get`. */
  constructor(
    link: Link,
    readonly id: string,
    /** Whether the call that gave this handle started the run. */
    readonly started = false,
  ) {
    this.#link = link;
  }

  /** Waits for the run's ending. It resolves for every status, `failed` too. */
  async result(options: { signal?: AbortSignal } = {}): Promise<RunResult<Output>> {
    refuseUnknownSettings(options, ['signal'], 'result');
    return awaitResult(this.#link, this.id, options.signal) as Promise<RunResult<Output>>;
  }

  async describe(): Promise<RunInfo> {
    return toRunInfo(await describeRun(this.#link, this.id));
  }

  /** Turns, usage and limits so far. */
  progress(): Promise<RunProgress> {
    return this.#link.query(this, 'status');
  }

  events(options: EventOptions = {}): AsyncGenerator<RunEvent> {
    refuseUnknownSettings(options, ['after', 'follow', 'signal'], 'events');
    return runEvents(this.#link, this.id, options);
  }

  /** The conversation as the model has it now. After a compaction, a summary stands for the earlier turns. */
  async transcript(): Promise<Message[]> {
    for (; ; await sleep(200)) {
      const { execution } = await this.describe();
      let loading = false;
      const messages = await readPages(async (from) => {
        const page = await this.#link.query({ id: this.id, execution }, 'messages', from);
        loading ||= !page;
        return page ?? { items: [], total: 0 };
      });
      if (!loading) return messages;
    }
  }

  /** The calls that wait for a person, those of sub-agents included. */
  approvals(): Promise<Approval[]> {
    return readPages((from) => this.#link.query(this, 'approvals', from));
  }

  /** Lets a call run, with `input` in place of its arguments if given. `by` defaults to the system's user name. */
  async approve(id: string, options: { input?: JsonObject; by?: string } = {}): Promise<void> {
    refuseUnknownSettings(options, ['input', 'by'], 'approve');
    return decide(this.#link, this.id, UPDATES.approve, { ...options, id });
  }

  /** Refuses a call. The model reads the `reason`. */
  async deny(id: string, options: { reason?: string; by?: string } = {}): Promise<void> {
    refuseUnknownSettings(options, ['reason', 'by'], 'deny');
    return decide(this.#link, this.id, UPDATES.deny, { ...options, id });
  }

  /** Steers a live run at its next turn, or continues an ended one. `result()` then awaits the new ending. */
  async send(text: string, options: { limits?: LimitOptions } = {}): Promise<void> {
    refuseUnknownSettings(options, ['limits'], 'send');
    const { limits } = options;
    assertMessage('The message', text);
    await this.#deliver({ text: text.toWellFormed(), limits: limits && toLimits(limits, 'send') });
  }

  /** Sets new limits, as totals for the whole run. A run that had reached one goes on; one that stopped otherwise is refused. */
  async raiseLimits(limits: LimitOptions): Promise<void> {
    const checked = toLimits(limits, 'raiseLimits');
    if (!Object.keys(checked).length) throw new Error('Name a limit to raise, as in { turns: 200 }.');
    await this.#deliver({ limits: checked });
  }

  /** Aborts what is in flight and ends the run as `cancelled`. It does nothing to a run that has ended. */
  async cancel(): Promise<void> {
    const link = this.#link;
    const description = await describeRun(link, this.id);
    // The server ignores a second request, which has to overrule any message that was sent after the first.
    if (isBeingCancelled(description))
      await link.temporal.workflow
        .getHandle(this.id, description.runId)
        .signal<[Delivery]>(SIGNALS.send, { cancel: true })
        .catch((error: unknown) => {
          // That execution has closed meanwhile. The request below reaches the next, if there is one.
          if (!(error instanceof WorkflowNotFoundError)) throw error;
        });
    await link.about(this.id, () => link.temporal.workflow.getHandle(this.id).cancel());
  }

  /** Starts a new run from a turn of this one. It inherits this run's plan and the keys of its `once` calls. */
  async fork(options: ForkOptions): Promise<RunHandle<Output>> {
    refuseUnknownSettings(options, ['turn', 'id', 'message', 'limits'], 'fork');
    const { turn, id, message, limits } = options;
    const link = this.#link;
    if (message !== undefined) assertMessage('The message', message);
    if (!Number.isInteger(turn)) throw new Error('Give the turn to fork from, as in { turn: 3 }.');
    const delivery =
      message || limits ? { text: message?.toWellFormed(), limits: toLimits(limits, 'fork') } : undefined;
    for (; ; await sleep(200)) {
      const { agent, task, taskQueue, execution, root, forkOf = [], endedAt } = await this.describe();
      if (root)
        throw new ClientError(
          'FORK_REFUSED',
          `Run ${this.id} is a sub-agent, whose keys are with ${root}. Fork that run.`,
        );
      const source = { id: this.id, execution, turn };
      // Past the end, so that only the verdict travels.
      const probe = await link.query(source, 'snapshot', { from: Number.MAX_SAFE_INTEGER, turn });
      if ('refused' in probe) throw new ClientError('FORK_REFUSED', probe.refused);
      if (!probe.total && endedAt)
        throw new ClientError('FORK_REFUSED', `Run ${this.id} never began, so it has no turn to fork from.`);
      if (!probe.total) continue;
      const forkId = toRunId(id, agent);
      const start = executionOptions(link, forkId, { agent, source, delivery }, { task, forkOf: [...forkOf, this.id] });
      // On the source's own queue, picking up either run would resume both.
      const queue = isOwnQueue(taskQueue) ? ownQueue(forkId) : taskQueue;
      return new RunHandle<Output>(link, forkId, await startOnce(link, queue, start));
    }
  }

  /** Signals the run if it is open and starts its next execution if not, as one step on the server. */
  async #deliver(delivery: Delivery): Promise<void> {
    const link = this.#link;
    const description = await describeRun(link, this.id);
    const { agent, status, task, taskQueue, root, forkOf, endedAt } = toRunInfo(description);
    const afterCancel = isBeingCancelled(description) ? description.runId : undefined;
    const signalArgs: [Delivery] = [{ ...delivery, afterCancel }];
    // On its own it would not know the keys that its root holds.
    if (root && endedAt)
      throw new ClientError(
        'SUB_AGENT_ENDED',
        `Run ${this.id} is a sub-agent that has ended. Send the message to ${root}.`,
      );
    // Only a message may revive a run that something other than a limit has stopped.
    const stopped = endedAt ? status !== 'limit_reached' && status !== 'completed' : afterCancel;
    if (stopped && delivery.text === undefined)
      throw new ClientError(
        'RAISE_REFUSED',
        `Run ${this.id} ${endedAt ? `ended as ${status}` : 'is being cancelled'}, so no limit was set. To continue it, use send with a message and the limits.`,
      );
    if (root)
      return link.about(this.id, () => link.temporal.workflow.getHandle(this.id).signal(SIGNALS.send, ...signalArgs));
    const options = executionOptions(link, this.id, { agent, source: { id: this.id } }, { task, forkOf });
    await link.temporal.workflow.signalWithStart(RUN_WORKFLOW, {
      ...options,
      taskQueue,
      signal: SIGNALS.send,
      signalArgs,
    });
  }
}
