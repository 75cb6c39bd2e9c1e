import type { ForkOptions, RunHandle, RunInfo } from '../../client';
import { messageCursor } from '../../contracts/rules/cursor';
import type { Message, UserMessage } from '../../contracts/wire/conversation';
import type { OpenWait } from '../../contracts/wire/wait';
import type { Access } from '../caller';
import { HttpError, toHttpError } from '../errors';
import { isSaid, readUserMessage, type UiMessage, uiIdOf } from './messages';

/** One of a chat's runs. Regenerating and editing each fork the latest, as `ID~1`, `ID~2` and so on. */
export interface Branch {
  number: number;
  run: RunHandle;
  info: RunInfo;
}

/** A cancelled run's calls get this long to end, before its fork is given up. */
const STOP_MS = 30_000;

/** A chat, as the server has recorded it. Of what a browser sends, only its newest message or decision counts. */
export class Chat {
  private readonly id: string;

  constructor(
    private readonly access: Access,
    private readonly agent: string,
    chosenId: string,
  ) {
    this.id = access.ownId(chosenId);
  }

  /** The latest branch. Their numbers have no gaps, so it is found by doubling and then halving. */
  async head(): Promise<Branch | undefined> {
    let found = await this.branch(0);
    if (!found) return undefined;
    if (found.info.agent !== this.agent)
      throw new HttpError(409, 'OTHER_AGENT', 'That chat is with another agent. Choose another id.');
    for (let step = 1, isGrowing = true; step >= 1; step *= isGrowing ? 2 : 0.5) {
      const next: Branch | undefined = await this.branch(found.number + step);
      found = next ?? found;
      isGrowing &&= Boolean(next);
    }
    return found;
  }

  /**
   * Adds a user's message, unless the run has it. One that it has in another form is an edit. So is one that the page
   * calls an edit and that others follow, since the page has dropped those.
   */
  async submit(message: UiMessage, isEdit: boolean): Promise<{ branch: Branch; after: string }> {
    const { input, id } = readUserMessage(message);
    const after = messageCursor(id);
    let branch = await this.head();
    if (!branch) {
      const run = await this.access.client.start(this.agent, {
        ...this.access.taskOptions({}),
        id: this.id,
        task: input,
        messageId: id,
      });
      branch = await this.required(0);
      if (run.started) return { branch, after };
    }
    // Before the transcript, so that a repeated request cannot deny a call that its own message has led to.
    const waits = this.access.approves ? await branch.run.waits() : [];
    const messages = await branch.run.transcript();
    const at = messages.findLastIndex((each) => isSaid(each) && uiIdOf(each) === message.id);
    const dropsLater = isEdit && messages.slice(at + 1).some(isSaid);
    if (at < 0) {
      await branch.run.send(input, { id });
      await this.denyApprovals(branch, waits);
    } else if ((messages[at] as UserMessage).id === id && !dropsLater) await branch.run.send(input, { id });
    else
      branch = await this.fork(branch, { turn: turnBefore(messages, at), mode: 'edit', message: input, messageId: id });
    return { branch, after };
  }

  /** Has the message with this id answered anew. */
  async regenerate(uiId: string): Promise<Branch | undefined> {
    const branch = await this.head();
    const messages = (await branch?.run.transcript()) ?? [];
    const at = messages.findLastIndex((each) => isSaid(each) && uiIdOf(each) === uiId);
    if (!branch || at < 0) return undefined;
    // The same request, sent twice.
    const isUnderWay =
      branch.number > 0 && !branch.info.endedAt && !messages.slice(at).some(({ role }) => role === 'assistant');
    const isFirst = isUnderWay && (await branch.run.progress()).usage.outputTokens === 0;
    return isFirst ? branch : this.fork(branch, { turn: turnBefore(messages, at), mode: 'regenerate' });
  }

  /** The run reads no message while a call waits for approval, and a page can decide only in its last message. */
  private async denyApprovals({ run }: Branch, waits: OpenWait[]): Promise<void> {
    const decision = { by: this.access.by, reason: 'The user sent a new message instead of deciding.' };
    for (const { id } of waits.filter(({ kind }) => kind === 'approval'))
      await run.deny(id, decision).catch((error: unknown) => {
        // It has been decided since.
        if (toHttpError(error)?.status !== 409) throw error;
      });
  }

  /** The source is stopped first, so that the fork knows of every action that it took. */
  private async fork({ run, number }: Branch, options: ForkOptions): Promise<Branch> {
    await run.cancel();
    const signal = AbortSignal.timeout(STOP_MS);
    await run.result({ signal }).catch((error: unknown) => {
      throw signal.aborted
        ? new HttpError(503, 'NO_WORKER', 'The chat has not stopped yet. Try again in a moment.')
        : error;
    });
    await run.fork({ ...options, id: this.idOf(number + 1) });
    return this.required(number + 1);
  }

  private idOf(number: number): string {
    return number ? `${this.id}~${number}` : this.id;
  }

  private async branch(number: number): Promise<Branch | undefined> {
    const info = await this.access.stored(this.idOf(number));
    return info && (!number || info.forkOf?.includes(this.id))
      ? { number, info, run: this.access.client.get(info.id) }
      : undefined;
  }

  private async required(number: number): Promise<Branch> {
    const branch = await this.branch(number);
    if (!branch) throw new HttpError(409, 'ID_TAKEN', 'Another run has the id of this chat. Choose another id.');
    return branch;
  }
}

function turnBefore(messages: Message[], at: number): number {
  return messages.slice(0, at).findLast((message) => message.role === 'assistant')?.turn ?? 0;
}
