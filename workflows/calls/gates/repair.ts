import { jsonBytes } from '../../../contracts/rules/json';
import { MAX } from '../../../contracts/rules/sizes';
import { clip } from '../../../contracts/rules/text';
import { modelOptions } from '../../model/request';
import type { Run } from '../../run/run';
import { optional, perform } from '../../temporal/activity';
import { isInvalid, type ToolCall } from '../tool-call';
import { checkCalls } from './check';
import type { Gate } from './gate';

const REPAIRS_IN_TURN = 10;
/** A repair is a shortcut, so it does not wait out an outage. */
const ATTEMPTS = 3;

/** Has a second model rewrite invalid arguments. Where that fails, the first model reads the original error. */
export const repair: Gate = { before: repairCalls };

/** What people have said since the task. A call is often about the last of it. */
function latestMessages({ conversation }: Run): string[] | undefined {
  const said = conversation.messages
    .slice(conversation.taskIndex + 1)
    .flatMap((each) => (each.role === 'user' && !each.note ? each.text : []));
  return said.length ? said.slice(-3).map((text) => clip(text, 4000)) : undefined;
}

async function repairCalls(run: Run, calls: ToolCall[]): Promise<void> {
  const { onInvalidCall, digest } = run.plan;
  for (const call of calls) if (isInvalid(call.end?.outcome.error)) call.invalid = call.end.outcome.error;
  if (typeof onInvalidCall !== 'object') return;

  for (const call of calls.filter(({ invalid, tool }) => invalid && tool).slice(0, REPAIRS_IN_TURN)) {
    const { tool, invalid: error } = call;
    const { malformed } = call.written;
    const written = malformed?.raw ?? JSON.stringify(call.written.input);
    const overBudget = run.budget.reached().some((name) => name !== 'turns');
    // Malformed text is stored clipped, and a repair of the part would drop the rest unseen.
    const whole = malformed ? written.length < MAX.errorChars : jsonBytes(written) <= MAX.changedArgumentsBytes;
    if (!tool || !error || overBudget || !whole) continue;

    const request = {
      ...run.scope,
      digest,
      task: clip(run.conversation.task.text, 4000),
      said: run.revision > 1 ? latestMessages(run) : undefined,
      intent: clip(call.turn.intent, 2000),
      written,
      error,
    };
    const options = modelOptions(onInvalidCall.repairWith, ATTEMPTS, `Turn ${run.turns.count}: repair ${tool.name}`);
    const reply = await optional(perform('agent:repair', request, options));
    if (reply) run.budget.spend(reply);
    if (!reply?.input) continue;

    const { input } = reply;
    const [verdict] = await checkCalls(run, run.toolScope, [{ tool, input }]);
    if (verdict?.kind !== 'runnable') continue;
    call.rewrite(input, 'repair');
    call.accept(verdict);
  }
}
