import { type CancellationScope, defineSignal, log, setHandler, workflowInfo } from '@temporalio/workflow';
import { assertFiles, assertMessage, toLimits } from '../../contracts/rules/limits';
import { fingerprint } from '../../contracts/rules/text';
import { SIGNALS } from '../../contracts/wire/names';
import type { Limits } from '../../contracts/wire/plan';
import { isRevivedByReplan, type RunStatus } from '../../contracts/wire/run';
import type { Delivery, Unread } from '../../contracts/wire/state';
import { Deliveries } from '../tree/deliveries';
import { Orders } from './orders';
import type { Part } from './part';
import { SentIds } from './sent-ids';

/** Holds what was sent to the run until the next turn. It listens from the first instant of an execution. */
export class Inbox implements Part<'unread'> {
  readonly key = 'unread';
  readonly orders = new Orders();
  readonly sent = new SentIds();
  readonly deliveries = new Deliveries();
  unread: Unread[] = [];
  limits: Partial<Limits> = {};
  /** What has arrived that the run must act on before it may end. */
  private wakes: 'message' | 'limits' | undefined;
  private replanArrived = false;
  private outlivesCancel = false;
  /** Called when a message, or only limits, have arrived. */
  onMessage: ((message: Unread | undefined) => void) | undefined;
  /** Until the state has loaded, nobody can tell a repeated id. What follows such a message waits behind it. */
  private early: (() => void)[] | undefined = [];
  private loaded = 0;

  constructor(private readonly life: CancellationScope) {
    setHandler(defineSignal<[Delivery | string]>(SIGNALS.send), (sent) => this.deliver(sent), {
      description: 'Sends the model a message. The input is a JSON string.',
    });
    // A cancel overrules what was sent before it: that is kept, but not answered.
    life.cancelRequested.catch(() => {
      this.inOrder(false, () => this.outlivesCancel || this.settle());
    });
  }

  /** Takes in what had to wait for the run's state. */
  open(): void {
    const steps = this.early ?? [];
    this.early = undefined;
    for (const step of steps) step();
  }

  deliver(sent: Delivery | string): void {
    this.inOrder((sent as Delivery | undefined)?.id !== undefined, () => this.receive(sent));
  }

  private inOrder(needsState: boolean, step: () => void): void {
    if (this.early && (needsState || this.early.length)) this.early.push(step);
    else step();
  }

  private receive(sent: Delivery | string): void {
    try {
      const { text, files, id, event, limits, afterCancel, cancel, replan, settle } =
        typeof sent === 'string' ? ({ text: sent } as Delivery) : sent;
      if (event) return void this.deliveries.receive(event);
      if (id !== undefined && this.has(id)) return;
      if (cancel) {
        this.settle();
        this.life.cancel();
        return;
      }
      if (typeof settle?.id === 'string' && typeof settle.applied === 'boolean') {
        this.orders.load({ settle });
        return;
      }
      if (replan) {
        this.orders.load({ replan });
        this.replanArrived = true;
        if (text === undefined && !limits) return;
      }
      if (text !== undefined || !limits) assertMessage('A message', text);
      assertFiles(files);
      Object.assign(this.limits, toLimits(limits, 'A message'));
      const message = text ? { text, files, id } : undefined;
      if (message) this.unread.push(message);
      this.wakes = text ? 'message' : (this.wakes ?? 'limits');
      this.outlivesCancel ||= afterCancel === workflowInfo().runId;
      this.onMessage?.(message);
    } catch {
      // Only a signal made by hand gets here, and a signal has no way to answer.
      log.warn('Ignored a "send" signal that holds no usable text or limits');
    }
  }

  /** Whether what has arrived keeps the run from ending so. Limits alone revive only a run that reached one. */
  revives(status: RunStatus): boolean {
    return this.wakes === 'message' || (this.wakes === 'limits' && status === 'limit_reached');
  }

  /** Whether a new plan was asked for since the run last looked, and may let it go on after this ending. */
  replanRevives(status: RunStatus): boolean {
    return this.replanArrived && this.orders.replan && isRevivedByReplan(status);
  }

  /** Hands over what has arrived. With `limitsOnly`, messages stay for a later turn. */
  take(limitsOnly: boolean): { messages: Unread[]; limits: Partial<Limits> } {
    const taken = { limits: this.limits, messages: limitsOnly ? [] : this.unread.splice(0) };
    this.limits = {};
    if (!this.life.consideredCancelled) this.settle();
    return taken;
  }

  /** Marks a message as having passed its guardrail, with this text. */
  pass(message: Unread, text: string): void {
    Object.assign(message, { text, screened: true });
  }

  /** Takes out a message that the model is not to read. Event `seq` says why. */
  remove(message: Unread, seq: number): void {
    this.unread = this.unread.filter((each) => each !== message);
    this.sent.note(message.id, seq);
  }

  /** Takes out a message whose text has answered a question. Its attachments are still to be read. */
  takeAsAnswer(message: Unread, seq: number): void {
    this.remove(message, seq);
    if (message.files) this.unread.push({ text: 'These came with my answer.', files: message.files, screened: true });
  }

  /** What the execution before this one had not read comes before what has arrived since. */
  load(saved: string | Unread): void {
    this.unread.splice(this.loaded++, 0, typeof saved === 'string' ? { text: saved } : saved);
  }

  /** Text alone is saved as revision 1 saves it. */
  save(): (string | Unread)[] {
    return this.unread.map((message) => (message.files || message.id || message.screened ? message : message.text));
  }

  fork(): string[] {
    return [];
  }

  private has(id: string): boolean {
    return this.sent.locate(fingerprint(id)) !== undefined || this.unread.some((message) => message.id === id);
  }

  private settle(): void {
    this.wakes = undefined;
    this.replanArrived = false;
    this.outlivesCancel = false;
  }
}
