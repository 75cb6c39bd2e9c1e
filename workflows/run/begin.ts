import type { CancellationScope } from '@temporalio/workflow';
import { assertContext, assertFiles, assertHistory, assertMessage, toLimits } from '../../contracts/rules/limits';
import { messageOf } from '../../contracts/rules/text';
import type { EarlierMessage, Message, UserMessage } from '../../contracts/wire/conversation';
import type { Limits } from '../../contracts/wire/plan';
import type { NewRun, RunState } from '../../contracts/wire/state';
import { type ScreenedTask, screenTask } from '../guardrails/messages';
import { assembleRun } from './assemble';
import { Ending } from './ending';
import { readPlan } from './fetch';
import type { Inbox } from './inbox';
import { recordMessage } from './read-inbox';
import type { Run } from './run';

/** With `refusal`, the run ends before its first turn. */
export interface Opened {
  run: Run;
  refusal?: Ending;
}

const WITHHELD = 'The first message was withheld.';
const ELSEWHERE = 'This conversation began elsewhere.';

/** Plans a new run, and gives it its first messages. */
export async function begin(input: NewRun, inbox: Inbox, life: CancellationScope): Promise<Opened> {
  const { agent, task, history = [], parent } = input;
  const asked = checkInput(input);
  const given: EarlierMessage[] = [...history, { role: 'user', text: task }];
  let screened: ScreenedTask = { messages: given, notes: [] };
  const { plan, tools, loads, spent, context } = await readPlan(agent, task, input.context, async (guarded) => {
    screened = await screenTask(guarded, input.context, given);
    return screened.refusal ? '' : (screened.messages.at(-1)?.text ?? '');
  });
  const run = assembleRun(plan, inbox, life);
  for (const tool of tools) run.tools.load(tool);
  run.origin.load({ context, parent } as RunState);

  const limits: Limits = { ...plan.limits, ...asked };
  // A caller's share can only tighten a sub-agent's own limits.
  if (parent)
    for (const [name, own] of Object.entries(plan.limits) as [keyof Limits, number][])
      limits[name] = Math.min(own, limits[name] ?? 0);
  run.budget.setLimits(limits);
  if (run.revision > 1) run.budget.spendOnRouting(spent);

  for (const note of screened.notes) run.journal.record({ type: 'guardrail', on: 'message', ...note });
  const [first, ...rest] = firstMessages(screened, input);
  for (const message of [{ ...first, loads }, ...rest]) run.conversation.append(message);
  const { refusal } = screened;
  if (!refusal) recordMessage(run, run.conversation.task);
  run.sent.note(input.id, run.journal.seq);
  return { run, refusal };
}

/** Providers want a conversation to start with the user. */
function firstMessages({ messages, refusal }: ScreenedTask, { files, id }: NewRun): [UserMessage, ...Message[]] {
  const task: UserMessage = refusal
    ? { role: 'user', text: WITHHELD, note: true }
    : { role: 'user', text: messages.at(-1)?.text ?? '', files, id };
  const earlier = messages
    .slice(0, refusal ? undefined : -1)
    .map(
      ({ role, text }): Message =>
        role === 'user' ? { role, text } : { role, turn: 0, content: [{ type: 'text', text }] },
    );
  const [first, ...rest] = earlier;
  if (!first) return [task];
  if (first.role === 'user') return [first, ...rest, { ...task, task: true }];
  return [{ role: 'user', text: ELSEWHERE, note: true }, ...earlier, { ...task, task: true }];
}

/** The client has checked all this, but a schedule, the UI or another workflow can start a run too. */
function checkInput({ agent, task, files, history, context, limits }: NewRun): Partial<Limits> {
  try {
    if (typeof agent !== 'string')
      throw new Error('The input must be an object such as { "agent": "name", "task": "text" }.');
    assertMessage('The task', task);
    assertFiles(files);
    assertHistory(history, task);
    assertContext(context);
    return toLimits(limits, 'The run');
  } catch (error) {
    throw new Ending('failed', messageOf(error));
  }
}
