import { CancellationScope, condition } from '@temporalio/workflow';
import type { DecisionReceipt } from '../../contracts/wire/run';
import type { OpenWait, WaitKind } from '../../contracts/wire/wait';

type Refusal = Extract<DecisionReceipt, { accepted: false }>;
export type Reading<Answer> = { answer: Answer } | Refusal;

/** Something outside the run that a call waits for. */
export interface Wait<Answer = unknown, Sent = Answer> {
  /** What lists show of it. */
  shown: OpenWait;
  /** The run whose call it is. */
  from: string;
  /** `summary` names its timer. */
  timeout?: { ms: number; summary: string };
  /** The answer when its time has run out. */
  expired: Answer;
  /** Called once the wait can be answered. */
  onOpen?(): void;
  /** Checks what was sent. A refusal leaves the wait open. */
  read(sent: Sent): Reading<Answer> | Promise<Reading<Answer>>;
  /** Called at the moment when the answer is taken. */
  onAnswer(answer: Answer): void;
  /** Tells the outside world. It is cancelled when the wait ends, and its failure decides nothing. */
  announce?(): Promise<unknown>;
}

export function stale(kind: WaitKind | 'wait' = 'wait'): Refusal {
  const over = kind === 'approval' ? 'decided' : 'answered';
  return {
    accepted: false,
    reason: `That ${kind} is not pending: it was already ${over}, ran out of time, or never existed.`,
  };
}

/** A wait's fields, from the request on. `ms` is its timeout. */
export function waitTimes(ms: number | undefined): Pick<OpenWait, 'requestedAt' | 'deadline'> {
  const at = (offset: number): string => new Date(Date.now() + offset).toISOString();
  return { requestedAt: at(0), deadline: ms === undefined ? undefined : at(ms) };
}

interface Pending {
  what: Wait;
  taken?: { answer: unknown };
}

/** The open waits of a run and its sub-agents. A wait holds no activity and no worker. */
export class Waits {
  private readonly pending = new Map<string, Pending>();

  constructor(
    private readonly life: CancellationScope,
    private readonly onChange: (anyOpen: boolean) => void,
  ) {}

  /** Oldest first. With `from`, only those of that run's own calls. */
  list(from?: string): OpenWait[] {
    return [...this.pending.values()].flatMap(({ what, taken }) =>
      taken || (from ?? what.from) !== what.from ? [] : what.shown,
    );
  }

  async wait<Answer, Sent>(what: Wait<Answer, Sent>): Promise<Answer> {
    const pending: Pending = { what };
    this.pending.set(what.shown.id, pending);
    this.onChange(true);
    const announcing = new CancellationScope();
    if (what.announce) announcing.run(what.announce).catch(() => undefined);
    try {
      what.onOpen?.();
      const { timeout } = what;
      const isAnswered = (): boolean => pending.taken !== undefined;
      await (timeout
        ? condition(isAnswered, Math.max(1, timeout.ms), { summary: timeout.summary })
        : condition(isAnswered));
      if (!isAnswered()) this.take(pending, { answer: what.expired });
      return (pending.taken?.answer ?? what.expired) as Answer;
    } finally {
      announcing.cancel();
      this.pending.delete(what.shown.id);
      this.onChange(this.list().length > 0);
    }
  }

  /** The first answer that the wait accepts ends it. Not async: an answer that needs no check takes effect at once. */
  answer(id: string, sent: unknown): DecisionReceipt | Promise<DecisionReceipt> {
    const pending = this.pending.get(id);
    if (!pending) return stale();
    const reading = pending.what.read(sent);
    return 'then' in reading ? reading.then((read) => this.take(pending, read)) : this.take(pending, reading);
  }

  /** Ends a wait as if its time had run out. */
  expire(id: string): DecisionReceipt {
    const pending = this.pending.get(id);
    return pending ? this.take(pending, { answer: pending.what.expired }) : stale();
  }

  private take(pending: Pending, reading: Reading<unknown>): DecisionReceipt {
    if (!('answer' in reading)) return reading;
    const isOpen = this.pending.has(pending.what.shown.id) && !pending.taken && !this.life.consideredCancelled;
    if (!isOpen) return stale(pending.what.shown.kind);
    pending.taken = reading;
    pending.what.onAnswer(reading.answer);
    return { accepted: true };
  }
}
