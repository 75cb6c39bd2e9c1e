import { scheduleLocalActivity } from '@temporalio/workflow';
import { shortenEvent, shortenMessage } from '../../contracts/rules/record';
import type { ExecutionRecord } from '../../contracts/wire/record';
import type { RecordedEvent } from '../../contracts/wire/run';
import { optional } from '../temporal/activity';
import type { Run } from './run';

export type EndEvent = Omit<Extract<RecordedEvent, { type: 'end' }>, 'seq'>;

/** Leaves the record by which this execution is read with no worker. With `end`, it holds that as its last event. */
export async function writeRecord(run: Run, end?: EndEvent): Promise<boolean> {
  const { journal, conversation, turns, budget, sent } = run;
  for (;;) {
    const { seq, previous } = journal;
    const events = journal.events.map(shortenEvent);
    const record: ExecutionRecord = { events, last: seq, previous };
    if (end) {
      events.push({ ...end, seq: ++record.last });
      const progress = { status: end.status, turns: turns.count, usage: budget.usage, limits: budget.limits };
      record.end = { messages: conversation.messages.map(shortenMessage), progress, sent: sent.save()[0] ?? [] };
    }
    const options = { startToCloseTimeout: 10_000, retry: { maximumAttempts: 1 } };
    const written = await optional(scheduleLocalActivity<string | null>('agent:record', [record], options));
    // A person's word on an outcome may have arrived meanwhile.
    if (journal.seq === seq) return Boolean(written);
  }
}
