import type { WorkflowExecutionDescription } from '@temporalio/client';
import { defaultPayloadConverter, type Payload, type PayloadCodec } from '@temporalio/common';
import type { FailureDetail, PartialReply } from '../contracts/activities';
import type { LiveEvent, RecordedEvent } from '../contracts/run';

type PendingActivity = NonNullable<WorkflowExecutionDescription['raw']['pendingActivities']>[number];

/** Turns snapshots of a run's pending activities into events: partial text, and retries. */
export class LiveView {
  /** The text passed on for the reply that is being written, and how far into the reply it reaches. */
  private shown: { turn: number; source: string; start: string; end: number } | undefined;
  private lastTurn = 0;
  private attempts = new Map<string, number>();

  constructor(private readonly codec: PayloadCodec | undefined) {}

  /** What must come before a recorded event: the withdrawal of text that it does not bear out. */
  settle(event: RecordedEvent): LiveEvent[] {
    if (event.type === 'reply') this.lastTurn = event.turn;
    if (event.type === 'reply' && event.text.startsWith(this.shown?.start ?? '')) this.shown = undefined;
    return ['reply', 'end', 'failover'].includes(event.type) ? this.withdraw() : [];
  }

  async observe(pending: PendingActivity[]): Promise<LiveEvent[]> {
    const events: LiveEvent[] = [];
    const attempts = new Map<string, number>();
    for (const activity of pending) {
      const { activityId, activityType, attempt = 1, lastFailure } = activity;
      const isModel = activityType?.name === 'agent:model';
      const source = `${activityId}.${attempt}`;
      if (isModel && this.shown?.source !== source) events.push(...this.withdraw());
      attempts.set(String(activityId), attempt ?? 1);
      if (lastFailure && attempt && attempt > (this.attempts.get(String(activityId)) ?? 1)) {
        const detail = await this.decode<FailureDetail>(lastFailure.applicationFailureInfo?.details?.payloads);
        const tool = /^tool:(.+)@\d+$/.exec(activityType?.name ?? '')?.[1];
        const error =
          detail?.message ??
          (lastFailure.timeoutFailureInfo ? 'It timed out, or its worker died.' : String(lastFailure.message));
        if (tool || isModel) events.push({ type: 'retry', tool, attempt: attempt - 1, error });
      }
      const partial = isModel ? await this.decode<PartialReply>(activity.heartbeatDetails?.payloads) : undefined;
      if (partial && partial.attempt === attempt && partial.turn > this.lastTurn)
        events.push(...this.extend(partial, source));
    }
    this.attempts = attempts;
    return events;
  }

  private extend({ turn, offset, text }: PartialReply, source: string): LiveEvent[] {
    const { start = '', end = 0 } = this.shown ?? {};
    const more = text.slice(Math.max(0, end - offset));
    if (!more) return [];
    // A watcher that joins late, or looks rarely, has missed some.
    const missed = offset > end;
    this.shown = {
      turn,
      source,
      start: missed || start.length < end ? start : start + more,
      end: offset + text.length,
    };
    return [{ type: 'text', turn, text: missed ? `…${more}` : more }];
  }

  private withdraw(): LiveEvent[] {
    const { shown } = this;
    this.shown = undefined;
    return shown ? [{ type: 'withdraw', turn: shown.turn }] : [];
  }

  private async decode<Value>(payloads: Payload[] | null | undefined): Promise<Value | undefined> {
    const [payload] = (payloads && this.codec ? await this.codec.decode(payloads) : payloads) ?? [];
    return payload && defaultPayloadConverter.fromPayload<Value>(payload);
  }
}
