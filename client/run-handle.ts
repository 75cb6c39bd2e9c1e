import { setTimeout as sleep } from 'node:timers/promises';
import type { Message } from '../contracts/conversation';
import type { Json, JsonObject } from '../contracts/json';
import { assertMessage, type LimitOptions, toLimits } from '../contracts/limits';
import { RUN_WORKFLOW, SIGNALS, UPDATES } from '../contracts/names';
import { readPages } from '../contracts/page';
import type { RunProgress } from '../contracts/queries';
import type { Approval, RunEvent, RunResult } from '../contracts/run';
import type { Delivery } from '../contracts/state';
import { decide } from './decide';
import { type EventOptions, runEvents } from './events';
import { ClientError, type Link } from './link';
import { awaitResult } from './result';
import { describeRun, type RunInfo, toRunInfo } from './run-info';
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
  result({ signal }: { signal?: AbortSignal } = {}): Promise<RunResult<Output>> {
    return awaitResult(this.#link, this.id, signal) as Promise<RunResult<Output>>;
  }

  async describe(): Promise<RunInfo> {
    return toRunInfo(await describeRun(this.#link, this.id));
  }

  /** Turns, usage and limits so far. */
  progress(): Promise<RunProgress> {
    return this.#link.query(this, 'status');
  }

  events(options: EventOptions = {}): AsyncGenerator<RunEvent> {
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
  approve(id: string, options: { input?: JsonObject; by?: string } = {}): Promise<void> {
    return decide(this.#link, this.id, UPDATES.approve, { ...options, id });
  }

  /** Refuses a call. The model reads the `reason`. */
  deny(id: string, options: { reason?: string; by?: string } = {}): Promise<void> {
    return decide(this.#link, this.id, UPDATES.deny, { ...options, id });
  }

  /** Steers a live run at its next turn, or continues an ended one. `result()` then awaits the new ending. */
  async send(text: string, { limits }: { limits?: LimitOptions } = {}): Promise<void> {
    assertMessage('The message', text);
    await this.#deliver({ text: text.toWellFormed(), limits: limits && toLimits(limits, 'send') });
  }

  /** Sets new limits, as totals for the whole run. A run that had reached one goes on. */
  async raiseLimits(limits: LimitOptions): Promise<void> {
    const checked = toLimits(limits, 'raiseLimits');
    if (!Object.keys(checked).length) throw new Error('Name a limit to raise, as in { turns: 200 }.');
    await this.#deliver({ limits: checked });
  }

  /** Aborts what is in flight and ends the run as `cancelled`. It does nothing to a run that has ended. */
  async cancel(): Promise<void> {
    const link = this.#link;
    await describeRun(link, this.id);
    await link.about(this.id, () => link.temporal.workflow.getHandle(this.id).cancel());
  }

  /** Starts a new run from a turn of this one. It inherits this run's plan and the keys of its `once` calls. */
  async fork({ turn, id, message, limits }: ForkOptions): Promise<RunHandle<Output>> {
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
      const options = executionOptions(
        link,
        forkId,
        { agent, source, delivery },
        { task, forkOf: [...forkOf, this.id] },
      );
      return new RunHandle<Output>(link, forkId, await startOnce(link, taskQueue, options));
    }
  }

  /** Signals the run if it is open and starts its next execution if not, as one step on the server. */
  async #deliver(delivery: Delivery): Promise<void> {
    const link = this.#link;
    const description = await describeRun(link, this.id);
    const { agent, task, taskQueue, root, forkOf, endedAt } = toRunInfo(description);
    const afterCancel = description.raw.workflowExtendedInfo?.cancelRequested || undefined;
    const signalArgs: [Delivery] = [{ ...delivery, afterCancel }];
    if (root) {
      // On its own it would not know the keys that its root holds.
      const ended = new ClientError(
        'SUB_AGENT_ENDED',
        `Run ${this.id} is a sub-agent that has ended. Send the message to ${root}.`,
      );
      if (endedAt) throw ended;
      return link.about(this.id, () => link.temporal.workflow.getHandle(this.id).signal(SIGNALS.send, ...signalArgs));
    }
    const options = executionOptions(link, this.id, { agent, source: { id: this.id } }, { task, forkOf });
    await link.temporal.workflow.signalWithStart(RUN_WORKFLOW, {
      ...options,
      taskQueue,
      signal: SIGNALS.send,
      signalArgs,
    });
  }
}
