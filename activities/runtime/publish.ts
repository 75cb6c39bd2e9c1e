import { activityInfo } from '@temporalio/activity';
import { MAX } from '../../contracts/rules/sizes';
import type { DraftDelta, LiveMessage } from '../../contracts/wire/live';
import type { Live } from '../../temporal/live-channel';
import { currentRun } from './deployment';

/** What a model writes within this time travels as one message. */
const BATCH_MS = 10;

type Sender = Pick<LiveMessage, 'activity' | 'attempt'>;

/** Sends messages in the name of the current activity. */
export function publisher(live: Live): (message: (sender: Sender) => LiveMessage) => void {
  const { activityId, attempt } = activityInfo();
  const { execution } = currentRun();
  return (message) => live.publish(execution, message({ activity: Number(activityId), attempt }));
}

/** Passes a reply on to watchers as the model writes it. */
export class DraftWriter {
  private readonly publish: ReturnType<typeof publisher>;
  private readonly lengths = new Map<string, number>();
  private batch = new Map<string, DraftDelta>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    live: Live,
    private readonly place: { turn: number; seq?: number },
  ) {
    this.publish = publisher(live);
  }

  add(part: string, text: string, tool?: string): void {
    const offset = this.lengths.get(part) ?? 0;
    if (!text || offset > MAX.replyBytes) return;
    this.lengths.set(part, offset + text.length);
    const pending = this.batch.get(part) ?? { part, tool, offset, text: '' };
    this.batch.set(part, { ...pending, text: pending.text + text });
    this.timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  /** What is still unsent follows with the reply itself. */
  close(): void {
    clearTimeout(this.timer);
    this.publish((sender) => ({ ...sender, done: true }));
  }

  private flush(): void {
    const deltas = [...this.batch.values()];
    this.batch = new Map();
    this.timer = undefined;
    this.publish((sender) => ({ ...sender, ...this.place, deltas }));
  }
}
