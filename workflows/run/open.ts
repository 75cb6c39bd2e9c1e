import type { CancellationScope } from '@temporalio/workflow';
import { cancelled } from '../../contracts/rules/wording';
import { callsIn } from '../../contracts/wire/conversation';
import type { Entry, NewRun, RunInput } from '../../contracts/wire/state';
import { fingerprintOf } from '../calls/tool-call';
import { hearMessage } from '../tree/call-waits';
import { applySettlements } from '../tree/settle';
import { assembleRun } from './assemble';
import { begin, type Opened } from './begin';
import { copyState } from './fetch';
import type { Inbox } from './inbox';
import { showBacklog } from './listing';
import { LATEST } from './revision';
import type { Run } from './run';
import { laterRelease, restore } from './snapshot';

/** Builds the run of this execution: from a new plan, or from the state of the execution before it. */
export async function openRun(input: RunInput, inbox: Inbox, life: CancellationScope): Promise<Opened> {
  if ('source' in input && input.delivery) inbox.deliver(input.delivery);
  const isNew = 'task' in input || !('carried' in input || 'source' in input);
  const opened = isNew
    ? await begin(input as NewRun, inbox, life)
    : { run: resume('carried' in input ? input.carried : await copyState(input.source), inbox, life) };
  const { run } = opened;
  if (!isNew && 'carried' in input) run.conversation.markKnown();
  inbox.open();
  if (run.plan.features.traced) run.trace.begin(run.origin.parent?.trace);
  answerOpenCalls(run);
  if (run.revision > 1) {
    run.orders.listen(() => applySettlements(run));
    inbox.onMessage = (message) => {
      if (message) hearMessage(run, message);
      showBacklog(run);
    };
  }
  return opened;
}

function resume(entries: Entry[], inbox: Inbox, life: CancellationScope): Run {
  const [first] = entries;
  const state = entries.find((entry) => 'state' in entry)?.state;
  if (!first || !('plan' in first) || !state || state.format > LATEST) throw laterRelease();
  const run = assembleRun(first.plan, inbox, life);
  restore(run, entries);
  return run;
}

/** An execution that was terminated in the middle of a turn left its calls without outcomes. */
function answerOpenCalls({ conversation, tools, ledger, revision, origin }: Run): void {
  const last = conversation.messages.at(-1);
  for (const call of last?.role === 'assistant' ? callsIn(last.content) : []) {
    const tool = tools.get(call.name);
    const written = fingerprintOf(call);
    const isRecorded = revision > 1 && ledger.records.some((record) => record.written === written);
    // A call with a key is in the ledger before it starts, and stays there unless it did nothing.
    const wouldBeRecorded = revision > 1 && !origin.parent && tool?.hooks?.includes('key');
    const effect = !isRecorded && (wouldBeRecorded || (tool?.policy.effect ?? 'read') === 'read') ? 'none' : 'unknown';
    conversation.append({ role: 'tool', call: call.id, error: cancelled(call.name, effect) });
  }
}
