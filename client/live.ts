// What is under way in a run, which is not recorded: the reply that is being written, retries and progress.

import type { PayloadCodec } from '@temporalio/common';
import type { PartialReply, ToolProgress } from '../contracts/wire/heartbeat';
import type { DraftDelta, LiveMessage } from '../contracts/wire/live';
import type { LiveEvent, RecordedEvent } from '../contracts/wire/run';
import { decode, lastFailureOf, type PendingActivity, toolOf } from './waiting-on';

interface DraftPart {
  tool?: string;
  text: string;
  /** How far into the model's own text it reaches. That differs from its length once some was missed. */
  end: number;
  /** The length of the start that has no gap. */
  sound: number;
}

interface Draft {
  activity: number;
  attempt: number;
  turn: number;
  /** It follows this event. */
  seq: number;
  parts: Map<string, DraftPart>;
}

/** One run's live state, from the side channel and from the server's description. All its watchers share it. */
export class LiveState {
  draft: Draft | undefined;
  /** The latest retry and the latest progress of each activity. */
  readonly notices = new Map<string, { event: LiveEvent; rank: number }>();
  /** Text of this attempt or an earlier one is out of date. */
  private over = { activity: -1, attempt: 0 };
  private lastTurn = 0;
  private lastSettled = 0;

  constructor(private readonly codec: PayloadCodec | undefined) {}

  /** Activities are numbered anew in each execution. */
  beginExecution(): void {
    this.draft = undefined;
    this.over = { activity: -1, attempt: 0 };
    this.notices.clear();
  }

  settle(event: RecordedEvent): void {
    if (!endsDraft(event)) return;
    if (event.type === 'reply') this.lastTurn = event.turn;
    this.lastSettled = event.seq;
    if (this.draft && this.draft.seq < event.seq) this.drop();
  }

  hear(message: LiveMessage): void {
    if ('progress' in message) this.noteProgress(message.activity, message.tool, message);
    else if ('deltas' in message) for (const delta of message.deltas) this.extend(message, delta, false);
  }

  async observe(pending: PendingActivity[]): Promise<void> {
    const ids = new Set(pending.map(({ activityId }) => activityId));
    for (const key of this.notices.keys()) if (!ids.has(key.split(' ')[0])) this.notices.delete(key);
    for (const each of pending) {
      const [activity, attempt, tool] = [Number(each.activityId), each.attempt ?? 1, toolOf(each)];
      const isModel = each.activityType?.name === 'agent:model';
      if (!isModel && !tool) continue;
      if (isModel && this.draft && isBefore(this.draft, { activity, attempt })) this.drop();
      if (each.lastFailure && attempt > (this.notices.get(`${activity} retry`)?.rank ?? 1)) {
        const error = (await lastFailureOf(each, this.codec))?.message ?? '';
        this.notices.set(`${activity} retry`, {
          event: { type: 'retry', tool, attempt: attempt - 1, error },
          rank: attempt,
        });
      }
      const beat = await decode<PartialReply | ToolProgress>(each.heartbeatDetails?.payloads, this.codec);
      if (beat?.attempt !== attempt) continue;
      if ('progress' in beat) this.noteProgress(activity, tool ?? '', beat);
      else this.extend({ ...beat, activity }, { ...beat, part: 'text' }, true);
    }
  }

  private noteProgress(activity: number, tool: string, { attempt, count, progress: text }: ToolProgress): void {
    const [key, rank] = [`${activity} progress`, attempt * 2 ** 32 + count];
    if (rank > (this.notices.get(key)?.rank ?? 0))
      this.notices.set(key, { event: { type: 'progress', tool, text }, rank });
  }

  /** A delta past a gap is dropped, since the gap may yet be filled. A heartbeat is the last chance, and `mayJump`. */
  private extend(
    source: Omit<Draft, 'parts' | 'seq'> & { seq?: number },
    { part: key, tool, offset, text }: DraftDelta,
    mayJump: boolean,
  ): void {
    const { activity, attempt, turn, seq = this.lastSettled } = source;
    if (turn <= this.lastTurn || seq < this.lastSettled || !isBefore(this.over, source)) return;
    if (this.draft && isBefore(source, this.draft)) return;
    if (!this.draft || isBefore(this.draft, source)) this.draft = { activity, attempt, turn, seq, parts: new Map() };
    const part = this.draft.parts.get(key) ?? { tool, text: '', end: 0, sound: 0 };
    const hasGap = offset > part.end;
    if ((hasGap && !mayJump) || offset + text.length <= part.end) return;
    const wasSound = part.sound === part.text.length && part.sound === part.end;
    part.text += hasGap ? `…${text}` : text.slice(part.end - offset);
    part.end = offset + text.length;
    if (wasSound && !hasGap) part.sound = part.end;
    this.draft.parts.set(key, part);
  }

  private drop(): void {
    if (this.draft) this.over = { activity: this.draft.activity, attempt: this.draft.attempt };
    this.draft = undefined;
  }
}

type Attempt = Pick<Draft, 'activity' | 'attempt'>;

const isBefore = (a: Attempt, b: Attempt): boolean => (a.activity - b.activity || a.attempt - b.attempt) < 0;
const endsDraft = ({ type }: RecordedEvent): boolean => type === 'reply' || type === 'end' || type === 'failover';

/** What one watcher has been shown of a `LiveState`. It holds only offsets, so a slow watcher costs no memory. */
export class LiveView {
  private shown: Draft | undefined;
  private readonly offsets = new Map<string, number>();
  private readonly told = new WeakSet<LiveEvent>();

  /** What must come before a recorded event: the rest of a reply's text, or the withdrawal of text that it belies. */
  settle(event: RecordedEvent): LiveEvent[] {
    const { shown } = this;
    if (!shown || !endsDraft(event) || event.seq <= shown.seq) return [];
    const { text = '', sound = 0 } = shown.parts.get('text') ?? {};
    const length = this.offsets.get('text') ?? 0;
    if (event.type !== 'reply' || !event.text.startsWith(text.slice(0, Math.min(length, sound))))
      return this.withdraw();
    this.show(undefined);
    const rest = length <= sound && event.text.slice(length);
    return rest ? [{ type: 'text', turn: event.turn, text: rest }] : [];
  }

  /** What is new, for a watcher that has had every event up to `seq`. */
  catchUp({ draft, notices }: LiveState, seq: number): LiveEvent[] {
    const due = draft && draft.seq <= seq ? draft : undefined;
    // A later draft that is not yet due follows a reply that this watcher has still to get.
    const events = this.shown && this.shown !== draft && (due || !draft) ? this.withdraw() : [];
    for (const { event } of notices.values()) {
      if (!this.told.has(event)) events.push(event);
      this.told.add(event);
    }
    if (!due) return events;
    if (this.shown !== due) this.show(due);
    for (const [key, { tool, text: all }] of due.parts) {
      const text = all.slice(this.offsets.get(key) ?? 0);
      this.offsets.set(key, all.length);
      const { turn } = due;
      if (text)
        events.push(
          tool ? { type: 'arguments', turn, call: key, tool, text } : { type: key as 'text' | 'thinking', turn, text },
        );
    }
    return events;
  }

  private show(draft: Draft | undefined): void {
    this.shown = draft;
    this.offsets.clear();
  }

  private withdraw(): LiveEvent[] {
    const { shown } = this;
    this.show(undefined);
    return shown ? [{ type: 'withdraw', turn: shown.turn }] : [];
  }
}
