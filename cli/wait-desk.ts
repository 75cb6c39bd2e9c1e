import { once } from 'node:events';
import { type Approval, ClientError, type RunEvent, type RunHandle } from '../client';
import { messageOf } from '../contracts/rules/text';
import type { OpenWait } from '../contracts/wire/wait';
import { answerTo, describeWait, howToEnd } from './describe-wait';
import { jsonObject } from './options';
import { note, toJson } from './output';
import type { Screen } from './progress';
import type { Session } from './session';
import { type Ask, type Dialogue, decisionAtTerminal, hasTerminal } from './terminal';

/** Puts a run's approvals and questions to the person at the terminal, one at a time. */
export class WaitDesk {
  private queue: Promise<void> = Promise.resolve();
  /** Aborting one withdraws its question. */
  private readonly open = new Map<string, AbortController>();

  constructor(
    private readonly session: Session,
    private readonly run: RunHandle,
    private readonly screen: Screen,
    private readonly dialogue: Dialogue | undefined = hasTerminal() ? decisionAtTerminal : undefined,
  ) {}

  notice(event: RunEvent): void {
    if (event.type === 'decision' || event.type === 'resume') this.open.get(event.id)?.abort();
    if (event.type !== 'approval' && event.type !== 'wait') return;
    const withdrawal = new AbortController();
    this.open.set(event.id, withdrawal);
    this.queue = this.queue.then(() => this.handle(event, withdrawal.signal));
  }

  close(): Promise<void> {
    for (const withdrawal of this.open.values()) withdrawal.abort();
    return this.queue;
  }

  private async handle(event: Extract<RunEvent, { type: 'approval' | 'wait' }>, signal: AbortSignal): Promise<void> {
    const { session, run, screen, dialogue } = this;
    const { id } = event;
    const { kind, name } = event.type === 'wait' ? event : ({ kind: 'approval', name: undefined } as const);
    const lead = { approval: 'Decide', question: 'Answer', event: 'Deliver it', sleep: 'To wake it, go on' }[kind];
    const elsewhere = `${lead} from another terminal. This run waits.\n${howToEnd(session, { run: run.id, id, kind, name })}`;
    try {
      signal.throwIfAborted();
      // The event's arguments are clipped, and a person has to see them whole.
      const pending = await Promise.race([run.waits(), once(signal, 'abort').then(() => [])]);
      const wait = pending.find((each) => each.id === id);
      if (!wait || signal.aborted) return;
      screen.line(describeWait(wait), 'bold');
      const talk = kind === 'approval' ? decide : kind === 'question' ? answer : undefined;
      if (talk && dialogue) await screen.holding(() => dialogue(signal, (ask) => talk(run, wait, ask)));
      else screen.line(elsewhere);
    } catch (error) {
      const unconfirmed = error instanceof ClientError && error.code === 'DECISION_UNCONFIRMED';
      const outcome = unconfirmed ? '' : 'No decision was taken here: ';
      if (!signal.aborted) screen.line(`${outcome}${messageOf(error)}\n${elsewhere}`, 'yellow');
    } finally {
      this.open.delete(id);
    }
  }
}

async function decide(run: RunHandle, { id, input }: Approval, ask: Ask): Promise<void> {
  let edited = toJson(input);
  for (;;) {
    const answer = (await ask('[a]pprove, [e]dit or [d]eny? ', { fits: /^(a|approve|e|edit|d|deny)$/i })).toLowerCase();
    const chose = (word: string): boolean => answer === word || answer === word[0];
    if (chose('approve')) return run.approve(id);
    if (chose('deny')) return run.deny(id, { reason: (await ask('Reason, for the model: ')) || undefined });
    if (!chose('edit')) {
      note('Type a, e or d, and then Enter.', 'yellow');
      continue;
    }
    edited = await ask('Arguments: ', { filled: edited });
    try {
      return await run.approve(id, { input: jsonObject(edited) });
    } catch (error) {
      if (error instanceof ClientError && error.code !== 'DECISION_REFUSED') throw error;
      note(`${messageOf(error)} Approving now would use the model's own arguments.`, 'red');
    }
  }
}

async function answer(run: RunHandle, question: OpenWait, ask: Ask): Promise<void> {
  for (;;) {
    const typed = await ask('Your answer: ');
    try {
      return await run.answer(question.id, answerTo(question, typed));
    } catch (error) {
      if (!(error instanceof ClientError) || error.code !== 'ANSWER_REFUSED') throw error;
      note(error.message, 'yellow');
    }
  }
}
