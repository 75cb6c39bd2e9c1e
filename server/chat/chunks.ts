import type { RunHandle } from '../../client';
import { callsIn, type Message } from '../../contracts/wire/conversation';
import type { RunEvent } from '../../contracts/wire/run';
import type { WaitKind } from '../../contracts/wire/wait';
import { outputOf } from './messages';

export type Chunk = { type: string } & Record<string, unknown>;

/** Turns a run's events into the chunks of one UI message. The client fails on a chunk for a part that it lacks. */
export class ChunkWriter {
  /** The calls of this turn that have no outcome, each with the wait that holds it, if a person must end that. */
  readonly open = new Map<string, string | undefined>();
  /** By wait: the part that shows it. A sub-agent's wait gets a part of its own. */
  private readonly waits = new Map<string, string>();
  private readonly known = new Set<string>();
  private readonly drafted = new Set<string>();
  private readonly denied = new Set<string>();
  private turn: number | undefined;
  private part: { type: 'text' | 'reasoning'; id: string } | undefined;
  private hasText = false;
  private parts = 0;
  private transcript: Message[] = [];

  constructor(
    private readonly run: RunHandle,
    private readonly readerApproves: boolean,
  ) {}

  /** Whether a wait of this kind is put to the reader. Any other looks like a call that is still at work. */
  asks(kind: WaitKind): boolean {
    return kind === 'question' || (kind === 'approval' && this.readerApproves);
  }

  async *write(event: RunEvent): AsyncGenerator<Chunk> {
    if ('parent' in event && event.parent) return;
    switch (event.type) {
      case 'text':
      case 'thinking':
        yield* this.enter(event.turn);
        return yield* this.extend(event.type === 'text' ? 'text' : 'reasoning', event.text);
      case 'arguments':
        yield* this.enter(event.turn);
        if (!this.drafted.has(event.call))
          yield { type: 'tool-input-start', toolCallId: event.call, toolName: event.tool };
        this.drafted.add(event.call);
        return yield { type: 'tool-input-delta', toolCallId: event.call, inputTextDelta: event.text };
      case 'withdraw':
        yield* this.endPart();
        this.hasText = false;
        this.drafted.clear();
        return yield { type: 'reset-step' };
      case 'reply':
      case 'answer':
        yield* this.enter(event.turn);
        if (!this.hasText && event.text) yield* this.extend('text', event.text);
        return yield* this.endPart();
      case 'call':
        return yield* this.showCall(event.call, event.tool, await this.inputOf(event));
      case 'approval':
      case 'wait':
        return yield* this.showWait(event);
      case 'decision':
      case 'resume':
        return yield* this.endWait(event);
      case 'finished':
      case 'outcome':
        return yield* this.showOutcome(event);
      case 'progress':
        return yield { type: 'data-progress', data: { tool: event.tool, text: event.text }, transient: true };
    }
  }

  *close(): Generator<Chunk> {
    yield* this.endPart();
    if (this.turn !== undefined) yield { type: 'finish-step' };
  }

  private *enter(turn: number): Generator<Chunk> {
    if (turn === this.turn) return;
    yield* this.close();
    this.turn = turn;
    this.hasText = false;
    this.drafted.clear();
    yield { type: 'start-step' };
  }

  private *extend(type: 'text' | 'reasoning', delta: string): Generator<Chunk> {
    if (this.part?.type !== type) {
      yield* this.endPart();
      this.part = { type, id: `${this.turn}-${++this.parts}` };
      yield { type: `${type}-start`, id: this.part.id };
    }
    this.hasText ||= type === 'text';
    yield { type: `${type}-delta`, id: this.part.id, delta };
  }

  private *endPart(): Generator<Chunk> {
    if (this.part) yield { type: `${this.part.type}-end`, id: this.part.id };
    this.part = undefined;
  }

  private *showCall(toolCallId: string, toolName: string, input: unknown): Generator<Chunk> {
    this.known.add(toolCallId);
    this.open.set(toolCallId, undefined);
    yield { type: 'tool-input-available', toolCallId, toolName, input };
  }

  private async *showWait(event: Extract<RunEvent, { type: 'approval' | 'wait' }>): AsyncGenerator<Chunk> {
    if (!this.asks(event.type === 'wait' ? event.kind : 'approval')) return;
    const toolCallId = event.call && this.known.has(event.call) ? event.call : event.id;
    if (toolCallId === event.id) {
      // The client sends a decision only once every call of the last step is settled, which its caller's is not.
      yield* [{ type: 'finish-step' }, { type: 'start-step' }];
      const whole = (await this.run.waits()).find(({ id }) => id === event.id);
      yield* this.showCall(toolCallId, event.tool, whole?.input ?? parsed(event.input));
    }
    this.waits.set(event.id, toolCallId);
    this.open.set(toolCallId, event.id);
    if (event.type === 'approval') yield { type: 'tool-approval-request', approvalId: event.id, toolCallId };
  }

  private *endWait(event: Extract<RunEvent, { type: 'decision' | 'resume' }>): Generator<Chunk> {
    const toolCallId = this.waits.get(event.id);
    if (!toolCallId) return;
    if (event.type === 'decision' && !event.approved) this.denied.add(toolCallId);
    this.open.set(toolCallId, undefined);
    if (toolCallId !== event.id) return;
    this.open.delete(toolCallId);
    const output = event.type === 'decision' ? { approved: true } : { [event.how]: true };
    yield this.denied.has(toolCallId)
      ? { type: 'tool-output-denied', toolCallId }
      : { type: 'tool-output-available', toolCallId, output };
  }

  private async *showOutcome({
    type,
    call: toolCallId,
    error,
    text,
  }: Extract<RunEvent, { type: 'finished' | 'outcome' }>): AsyncGenerator<Chunk> {
    const isClipped = text.endsWith('…');
    // An early outcome is shown again only if the whole of it can now be had.
    if (!this.known.has(toolCallId) || (!this.open.delete(toolCallId) && !isClipped)) return;
    if (this.denied.has(toolCallId)) return yield { type: 'tool-output-denied', toolCallId };
    const whole =
      type === 'outcome' &&
      isClipped &&
      (await this.find((message) => message.role === 'tool' && message.call === toolCallId && message));
    const shown = whole ? outputOf(whole) : error ? { errorText: text } : { output: parsed(text) };
    yield { type: error ? 'tool-output-error' : 'tool-output-available', toolCallId, ...shown };
  }

  private async inputOf({ call, input }: Extract<RunEvent, { type: 'call' }>): Promise<unknown> {
    const inReply = (message: Message) =>
      message.role === 'assistant' && callsIn(message.content).find(({ id }) => id === call);
    return (input.endsWith('…') && (await this.find(inReply))?.input) || parsed(input);
  }

  /** Events clip what is long, and the transcript has it whole. It is read again only when it lacks something. */
  private async find<Found>(pick: (message: Message) => Found | false | undefined): Promise<Found | undefined> {
    const search = (): Found | undefined => this.transcript.map(pick).findLast(Boolean) || undefined;
    if (!search()) this.transcript = await this.run.transcript().catch(() => this.transcript);
    return search();
  }
}

function parsed(text: string): unknown {
  try {
    return /^[[{]/.test(text) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}
