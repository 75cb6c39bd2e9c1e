import { messageCursor } from '../contracts/rules/cursor';
import type { Json, JsonObject } from '../contracts/rules/json';
import { assertName, type LimitOptions, toLimits } from '../contracts/rules/limits';
import { readPages } from '../contracts/rules/page';
import type { Message } from '../contracts/wire/conversation';
import { UPDATES } from '../contracts/wire/names';
import type { RunProgress } from '../contracts/wire/queries';
import type { Approval, RunEvent, RunResult, UnknownOutcome } from '../contracts/wire/run';
import type { DeliveryStatus, OpenWait } from '../contracts/wire/wait';
import { refuseUnknownSettings } from '../util/options';
import { type MessageInput, readMessage, storeFiles } from './attachments';
import { putBlob } from './blob-work';
import { answer, decide, deliverEvent, expire } from './decide';
import { type DeleteOptions, type Deletion, deleteRun } from './delete-run';
import { cancelRun, deliver } from './deliver';
import { type EventOptions, runEvents } from './events';
import { type ForkOptions, forkRun } from './fork';
import type { Link } from './link';
import { waitsOf } from './list-waits';
import { readProgress, readTranscript } from './read-run';
import { awaitResult } from './result';
import { describeFully, describeRun, type RunInfo, toRunInfo } from './run-info';
import { listUnknownOutcomes, type ReconcileOptions, reconcile } from './unknown-outcomes';

/** What `run.send` gives. */
export interface SendReceipt {
  /** For a message with an `id`: pass it to `events({ after })` to follow from where the run reads the message. */
  cursor?: string;
}

/** The options of `run.send`. */
export interface SendOptions {
  /** The same id again adds nothing, in an open or an ended run. */
  id?: string;
  limits?: LimitOptions;
  /** Answer with the agent as it is deployed now. */
  replan?: boolean;
}

/** One run. Reading it while it is open, ending its waits and forking it need a worker. The rest needs only the server. */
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

  /** What the server alone knows of the run, with what it waits on. */
  async describe(): Promise<RunInfo> {
    return describeFully(this.#link, this.id);
  }

  /**
   * Turns, usage and limits so far, and what an open run waits on. Unlike `describe`, it knows the tool of an approval,
   * and of a `once` call between two attempts.
   */
  progress(): Promise<RunProgress> {
    return readProgress(this.#link, this.id);
  }

  /** The run's events until it ends. For an open run it waits for a worker, or with `follow: false` throws. */
  events(options: EventOptions = {}): AsyncGenerator<RunEvent> {
    refuseUnknownSettings(options, ['after', 'follow', 'signal'], 'events');
    return runEvents(this.#link, this.id, options);
  }

  /** The conversation as the model has it now. After a compaction, a summary stands for the earlier turns. */
  transcript(): Promise<Message[]> {
    return readTranscript(this.#link, this.id);
  }

  /** The calls that wait for a person, those of sub-agents included. */
  async approvals(): Promise<Approval[]> {
    if ((await describeRun(this.#link, this.id)).closeTime) return [];
    return readPages((from) => this.#link.query(this, 'approvals', from));
  }

  /** The calls that wait for anything. A sub-agent's are listed with its root. */
  async waits(): Promise<OpenWait[]> {
    const link = this.#link;
    return waitsOf(link, await describeRun(link, this.id), (taskQueue) => link.hasWorker(taskQueue));
  }

  /** Answers a question. One with `choices` takes only those. `by` defaults to the system's user name. */
  async answer(id: string, text: string, options: { by?: string } = {}): Promise<void> {
    refuseUnknownSettings(options, ['by'], 'answer');
    return answer(this.#link, this.id, { ...options, id, text });
  }

  /** Gives the result that a call waits for under `name`, before or after it begins to wait. */
  deliver(name: string, value: Json = null): Promise<DeliveryStatus> {
    return deliverEvent(this.#link, this.id, { name, value });
  }

  /** Ends a wait of any kind as if its time had run out. The run goes on. */
  expire(id: string): Promise<void> {
    return expire(this.#link, this.id, id);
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

  /**
   * Steers a live run at its next turn, or continues an ended one. `result()` then awaits the new ending. A message
   * that races the ending is still answered. Where a server limits how often an id may start, as Temporal Cloud does,
   * it keeps trying for a minute.
   */
  async send(message: MessageInput, options: SendOptions = {}): Promise<SendReceipt> {
    refuseUnknownSettings(options, ['id', 'limits', 'replan'], 'send');
    const link = this.#link;
    const { id, replan } = options;
    const { text, files: given } = readMessage('The message', message);
    if (id !== undefined) assertName('send: id', id);
    const limits = options.limits && toLimits(options.limits, 'send');
    const put = async (piece: Buffer): Promise<string> => {
      const { root, taskQueue } = toRunInfo(await describeRun(link, this.id));
      return putBlob(link, root ?? this.id, taskQueue, piece);
    };
    const files = given.length ? await storeFiles(given, put) : undefined;
    await deliver(link, this.id, { text, files, id, limits, replan: replan ? true : undefined });
    return id === undefined ? {} : { cursor: messageCursor(id) };
  }

  /**
   * From its next turn, the run uses the agent as it is deployed then. Its conversation, keys and usage stay.
   * A run that failed or reached a limit goes on. Any other that has ended takes the new plan with its next message.
   */
  replan(): Promise<void> {
    return deliver(this.#link, this.id, { replan: true });
  }

  /** The run-once calls that may or may not have taken effect, those of sub-agents included. */
  unknownOutcomes(): Promise<UnknownOutcome[]> {
    return listUnknownOutcomes(this.#link, this.id);
  }

  /**
   * Settles an unknown outcome by a person's word, which frees its key or gives it a result. An ended run stays ended.
   * `result` is not checked against `output`. A shared key can be settled from any run that it blocked, and is then
   * settled for all. Of two answers at once, the first counts.
   */
  reconcile(id: string, finding: ReconcileOptions): Promise<void> {
    return reconcile(this.#link, this.id, id, finding);
  }

  /** Sets new limits, as totals for the whole run. A run that had reached one goes on; one that stopped otherwise is refused. */
  async raiseLimits(limits: LimitOptions): Promise<void> {
    const checked = toLimits(limits, 'raiseLimits');
    if (!Object.keys(checked).length) throw new Error('Name a limit to raise, as in { turns: 200 }.');
    await deliver(this.#link, this.id, { limits: checked });
  }

  /**
   * Aborts what is in flight and ends the run as `cancelled`. Each open call is answered `CANCELLED`, so the run can be
   * continued. Earlier messages are kept but not answered. It does nothing to a run that has ended.
   */
  cancel(): Promise<void> {
    return cancelRun(this.#link, this.id);
  }

  /**
   * Starts a new run from a turn of this one, with usage at zero. It inherits the plan and every `once` key, those of
   * later turns too. From then on the two share only keys with a `keyScope`.
   */
  async fork(options: ForkOptions): Promise<RunHandle<Output>> {
    const { id, started } = await forkRun(this.#link, this.id, options);
    return new RunHandle<Output>(this.#link, id, started);
  }

  /** Erases the run's executions, sub-agents and blobs. It can be repeated. Keys that runs share go on blocking. */
  async delete(options: DeleteOptions = {}): Promise<Deletion> {
    refuseUnknownSettings(options, ['cancel', 'forks'], 'delete');
    return deleteRun(this.#link, this.id, options);
  }
}
