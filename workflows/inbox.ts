import { type CancellationScope, defineSignal, log, setHandler, workflowInfo } from '@temporalio/workflow';
import { assertMessage, toLimits } from '../contracts/limits';
import { SIGNALS } from '../contracts/names';
import type { Limits } from '../contracts/plan';
import type { RunStatus } from '../contracts/run';
import type { Delivery } from '../contracts/state';
import { clip } from '../contracts/text';
import { freshGuards, type Run } from './run';

/** Holds what was sent to the run until the next turn. It listens from the first instant of an execution. */
export class Inbox {
  texts: string[] = [];
  limits: Partial<Limits> = {};
  /** What has arrived that the run must act on before it may end. */
  private wakes: 'message' | 'limits' | undefined;
  private outlivesCancel = false;

  constructor(private readonly life: CancellationScope) {
    setHandler(defineSignal<[Delivery | string]>(SIGNALS.send), (sent) => this.deliver(sent), {
      description: 'Sends the model a message. The input is a JSON string.',
    });
    // A cancel overrules what was sent before it: that is kept, but not answered.
    life.cancelRequested.catch(() => {
      if (!this.outlivesCancel) this.wakes = undefined;
    });
  }

  deliver(sent: Delivery | string): void {
    try {
      const { text, limits, afterCancel, cancel } = typeof sent === 'string' ? ({ text: sent } as Delivery) : sent;
      if (cancel) {
        this.settle();
        this.life.cancel();
        return;
      }
      if (text !== undefined || !limits) assertMessage('A message', text);
      Object.assign(this.limits, toLimits(limits, 'A message'));
      if (text) this.texts.push(text);
      this.wakes = text ? 'message' : (this.wakes ?? 'limits');
      this.outlivesCancel ||= afterCancel === workflowInfo().runId;
    } catch {
      // Only a signal made by hand gets here, and a signal has no way to answer.
      log.warn('Ignored a "send" signal that holds no usable text or limits');
    }
  }

  /** Whether what has arrived keeps the run from ending so. Limits alone revive only a run that reached one. */
  revives(status: RunStatus): boolean {
    return this.wakes === 'message' || (this.wakes === 'limits' && status === 'limit_reached');
  }

  /** Moves what has arrived into the run. */
  read(run: Run): void {
    Object.assign(run.state.limits, this.limits);
    this.limits = {};
    // The provider refuses a message between a server tool's call and its result.
    const texts = run.state.paused ? [] : this.texts.splice(0);
    for (const text of texts) {
      run.conversation.append({ role: 'user', text });
      run.record({ type: 'message', text: clip(text, 2000) });
      run.state.guards = freshGuards();
    }
    if (!run.cancelled) this.settle();
  }

  private settle(): void {
    this.wakes = undefined;
    this.outlivesCancel = false;
  }
}
