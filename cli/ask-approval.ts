import { once } from 'node:events';
import { createInterface } from 'node:readline/promises';
import { setImmediate as nextPass, setTimeout as sleep } from 'node:timers/promises';
import { type Approval, ClientError, type RunEvent, type RunHandle } from '../client';
import { messageOf } from '../contracts/text';
import { formatTime, indent } from './format';
import { jsonObject } from './options';
import { note, toJson } from './output';
import type { Progress } from './progress';
import type { Session } from './session';

type Ask = (question: string, filled?: string) => Promise<string>;

const QUIET_MS = 200;

export function describeApproval({ agent, tool, input, deadline }: Approval): string {
  const until = deadline ? `\nIt is denied at ${formatTime(deadline)}.` : '';
  return `${agent} asks to call ${tool} with\n${indent(toJson(input, 2))}${until}`;
}

export function howToDecide(session: Session, { run, id }: Pick<Approval, 'run' | 'id'>): string {
  return indent(['approve', 'deny'].map((verb) => session.commandLine(verb, run, id)).join('\n'));
}

/** Puts a run's approvals to the person at the terminal, one at a time. */
export class ApprovalDesk {
  private queue: Promise<void> = Promise.resolve();
  /** Aborting one withdraws its question. */
  private readonly open = new Map<string, AbortController>();

  constructor(
    private readonly session: Session,
    private readonly run: RunHandle,
    private readonly progress: Progress,
  ) {}

  notice(event: RunEvent): void {
    if (event.type === 'decision') this.open.get(event.id)?.abort();
    if (event.type !== 'approval') return;
    const withdrawal = new AbortController();
    this.open.set(event.id, withdrawal);
    this.queue = this.queue.then(() => this.handle(event.id, withdrawal.signal));
  }

  close(): Promise<void> {
    for (const withdrawal of this.open.values()) withdrawal.abort();
    return this.queue;
  }

  private async handle(id: string, signal: AbortSignal): Promise<void> {
    const { session, run, progress } = this;
    const elsewhere = `Decide from another terminal. This run waits.\n${howToDecide(session, { run: run.id, id })}`;
    try {
      signal.throwIfAborted();
      // The event's arguments are clipped, and a person has to see them whole.
      const pending = await Promise.race([run.approvals(), once(signal, 'abort').then(() => [])]);
      const approval = pending.find((each) => each.id === id);
      if (!approval || signal.aborted) return;
      progress.line(describeApproval(approval), 'bold');
      if (process.stdin.isTTY && process.stderr.isTTY && process.stdin.readable)
        await progress.holding(() => atTerminal(signal, (ask) => decide(run, approval, ask)));
      else progress.line(elsewhere);
    } catch (error) {
      const unconfirmed = error instanceof ClientError && error.code === 'DECISION_UNCONFIRMED';
      const lead = unconfirmed ? '' : 'No decision was taken here: ';
      if (!signal.aborted) progress.line(`${lead}${messageOf(error)}\n${elsewhere}`, 'yellow');
    } finally {
      this.open.delete(id);
    }
  }
}

async function decide(run: RunHandle, { id, input }: Approval, ask: Ask): Promise<void> {
  let edited = toJson(input);
  for (;;) {
    const answer = (await ask('[a]pprove, [e]dit or [d]eny? ')).toLowerCase();
    const chose = (word: string): boolean => answer === word || answer === word[0];
    if (chose('approve')) return run.approve(id);
    if (chose('deny')) return run.deny(id, { reason: (await ask('Reason, for the model: ')) || undefined });
    if (!chose('edit')) {
      note('Type a, e or d, and then Enter.', 'yellow');
      continue;
    }
    edited = await ask('Arguments: ', edited);
    try {
      return await run.approve(id, { input: jsonObject(edited) });
    } catch (error) {
      if (error instanceof ClientError && error.code !== 'DECISION_REFUSED') throw error;
      note(`${messageOf(error)} Approving now would use the model's own arguments.`, 'red');
    }
  }
}

/** What was typed before a call was shown must not decide it. Reads until the keyboard has been still for a moment. */
async function discardTyped(): Promise<void> {
  let typed: boolean;
  const discard = (keys: Buffer): void => {
    typed = true;
    if (keys.includes('\x03')) process.kill(process.pid, 'SIGINT');
  };
  // Only in raw mode does the terminal hand over a line that is not finished.
  process.stdin.setRawMode(true).on('data', discard).resume();
  do {
    typed = false;
    await sleep(QUIET_MS);
    // In a busy process the timer can fire before input is polled.
    await nextPass();
  } while (typed);
  process.stdin.off('data', discard);
}

async function atTerminal(withdrawn: AbortSignal, talk: (ask: Ask) => Promise<void>): Promise<void> {
  await discardTyped();
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new AbortController();
  // While it reads a line, Ctrl-C is only a key.
  terminal.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  terminal.on('close', () => closed.abort(new Error('the input was closed.')));
  const signal = AbortSignal.any([withdrawn, closed.signal]);
  const ask: Ask = async (question, filled) => {
    const answer = terminal.question(question, { signal });
    if (filled) terminal.write(filled);
    return (await answer.catch((error: unknown) => Promise.reject(signal.reason ?? error))).trim();
  };
  await talk(ask).finally(() => terminal.close());
}
