import type { Payload, PayloadCodec } from '@temporalio/common';
import type { History } from '@temporalio/common/lib/proto-utils';
import { canonicalJson } from '../contracts/rules/json';
import { clip } from '../contracts/rules/text';

type HistoryEvent = NonNullable<History['events']>[number];
type Sent = { name?: string | null; payloads?: Payload[] | null };

/** What a workflow sends out, by the kind of command. Each kind is compared in its own order. */
const COMMANDS: ((event: HistoryEvent) => Sent | null | undefined)[] = [
  ({ activityTaskScheduledEventAttributes: it }) => it && { name: it.activityType?.name, ...it.input },
  ({ startChildWorkflowExecutionInitiatedEventAttributes: it }) => it && { name: it.workflowId, ...it.input },
  ({ signalExternalWorkflowExecutionInitiatedEventAttributes: it }) => it && { name: it.signalName, ...it.input },
];

/**
 * Temporal replays a history without comparing inputs, so a changed idempotency key or a reworded error would pass.
 * A replay encodes every input again, and this codec notes them.
 */
export class InputRecorder implements PayloadCodec {
  private replayed: Payload[] = [];

  constructor(private readonly codec: PayloadCodec) {}

  async encode(payloads: Payload[]): Promise<Payload[]> {
    this.replayed.push(...payloads);
    return payloads;
  }

  decode(...given: Parameters<PayloadCodec['decode']>): Promise<Payload[]> {
    return this.codec.decode(...given);
  }

  /** Throws unless the replay since the last call sent every input that `events` hold. */
  async assertSame(events: HistoryEvent[]): Promise<void> {
    const replayed = this.replayed.splice(0).map(toText);
    for (const read of COMMANDS) {
      let next = 0;
      for (const event of events) {
        const sent = read(event);
        for (const recorded of (await this.codec.decode(sent?.payloads ?? [])).map(toText)) {
          next = replayed.indexOf(recorded, next) + 1;
          if (!next)
            throw new Error(
              `Event ${event.eventId} gave ${sent?.name} an input that the replay does not: ${clip(recorded, 300)}`,
            );
        }
      }
    }
  }
}

function toText({ data }: Payload): string {
  return data?.length ? canonicalJson(JSON.parse(new TextDecoder().decode(data))) : '';
}
