import { withoutNativeBlocks } from '../../contracts/rules/record';
import { clip } from '../../contracts/rules/text';
import type { Message, UserMessage } from '../../contracts/wire/conversation';
import { readFailure } from '../temporal/activity';
import { type Planned, readPlan } from './fetch';
import { assertCanFollow } from './revision';
import type { Run } from './run';

const GO_ON = 'Your last reply was interrupted. Go on with the task.';

/** Moves the run to the agent as it is deployed now. It keeps its plan when that is the same, or when there is no other. */
export async function replan(run: Run): Promise<void> {
  const { conversation, journal, turns } = run;
  const latest = conversation.messages.findLast((message) => message.role === 'user' && !message.note);
  const said = latest?.role === 'user' && latest !== conversation.task ? `${clip(latest.text, 2000)}\n` : '';
  let error: string | undefined;
  try {
    const planned = await readPlan(run.plan.agent, said + conversation.task.text, run.origin.context);
    run.orders.noteReplanned();
    run.origin.recheck(planned.context);
    run.budget.spendOnRouting(planned.spent);
    if (planned.plan.digest === run.plan.digest) return;
    adopt(run, planned);
  } catch (thrown) {
    const { type, message } = readFailure(thrown);
    if (type === 'Cancelled') throw thrown;
    run.orders.noteReplanned();
    error = clip(message, 500);
  }
  journal.record({ type: 'replan', turn: turns.count, model: run.plan.models[0].id, error });
}

function adopt(run: Run, { plan, tools, loads }: Planned): void {
  const { conversation } = run;
  assertCanFollow(plan);
  run.budget.replaceDefaults(run.plan.limits, plan.limits);
  run.pinned.load(plan);
  run.tools.clear();
  for (const tool of tools) run.tools.load(tool);
  const [first, ...rest] = conversation.messages;
  conversation.replace([{ ...(first as UserMessage), loads }, ...rest.map(withoutOldPrefix)]);
  if (run.turns.paused) conversation.note(GO_ON);
  run.turns.noteNewPlan();
  run.guards.reset();
}

/** Leaves out what was bound to the old instructions and tools: thinking, server tools, citations and loaded tools. */
function withoutOldPrefix(message: Message): Message {
  if (message.role === 'user') return message;
  if (message.role === 'tool') return message.error ? message : { ...message, loads: undefined };
  return { ...message, content: withoutNativeBlocks(message.content) };
}
