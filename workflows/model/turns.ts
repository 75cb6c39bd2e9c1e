import type { RunState } from '../../contracts/wire/state';
import type { StatePart } from '../run/part';
import type { Conversation } from './conversation';

const MOST_DOUBLINGS = 3;

/** Where the exchange with the model stands. */
export class Turns implements StatePart {
  readonly key = 'state';
  /** The model's replies so far. */
  count = 0;
  /** Which of the plan's models is answering. */
  model = 0;
  /** The size of the conversation in tokens, as the model last reported it. */
  tokens = 0;
  /** Turns up to this one survive only as a summary. */
  compactedThrough = 0;
  /** The last reply stopped in the middle of a server tool. */
  paused = false;
  /** How often the room for a reply was doubled, after thinking that was cut off. */
  doublings = 0;

  constructor(private readonly conversation: Conversation) {}

  /** Counts a reply, and gives its number. */
  take(tokens: number): number {
    this.tokens = tokens;
    return ++this.count;
  }

  setPaused(paused: boolean): void {
    this.paused = paused;
  }

  doubleRoom(): void {
    this.doublings = Math.min(this.doublings + 1, MOST_DOUBLINGS);
  }

  /** A new plan starts a new prefix, with its own first model. */
  noteNewPlan(): void {
    Object.assign(this, { model: 0, tokens: 0, paused: false, doublings: 0 });
  }

  failOver(models: number): void {
    this.doublings = 0;
    this.model = (this.model + 1) % models;
  }

  noteCompaction(): void {
    this.tokens = 0;
    this.paused = false;
    this.compactedThrough = this.count;
  }

  load({ turns: count, model, tokens, compactedThrough, paused, doublings = 0 }: RunState): void {
    Object.assign(this, { count, model, tokens, compactedThrough, paused, doublings });
  }

  save(): Partial<RunState>[] {
    const { count: turns, model, tokens, compactedThrough, paused } = this;
    return [{ turns, model, tokens, compactedThrough, paused, doublings: this.doublings || undefined }];
  }

  fork(turn: number): Partial<RunState>[] {
    const kept = this.conversation.fork(turn);
    const wasResumed = this.conversation.messages[kept.length]?.role === 'assistant';
    const paused = kept.at(-1)?.role === 'assistant' && (turn === this.count ? this.paused : wasResumed);
    return [{ ...this.save()[0], turns: turn, tokens: 0, paused }];
  }
}
