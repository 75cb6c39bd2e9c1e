import type { JsonObject } from '../../contracts/rules/json';
import type { EarlierMessage } from '../../contracts/wire/conversation';
import { type GuardNote, noteOf } from '../../contracts/wire/guardrail';
import type { Plan } from '../../contracts/wire/plan';
import { Ending } from '../run/ending';
import type { Run } from '../run/run';
import { guard } from './guard';

/** What `screenTask` made of a new run's messages. */
export interface ScreenedTask {
  /** The earlier messages and then the task, without those that were blocked. */
  messages: EarlierMessage[];
  notes: GuardNote[];
  /** Set when the task itself was blocked. */
  refusal?: Ending;
}

const refusalFor = ({ reason }: GuardNote): Ending =>
  new Ending('refused', `A guardrail refused the message. ${reason}`, { text: '' });

/** Judges what people said in a new run, before a router or the model sees any of it. */
export async function screenTask(
  plan: Plan,
  context: JsonObject | undefined,
  all: EarlierMessage[],
): Promise<ScreenedTask> {
  const said = all.filter(({ role }) => role === 'user');
  const items = said.map(({ text }) => ({ on: 'message', text }) as const);
  const verdicts = await guard({ agent: plan.agent, context, agents: [plan.agent], items, isNew: true }, plan);
  const verdictOf = new Map(said.map((message, index) => [message, verdicts[index]]));
  const messages = all.flatMap((message) => {
    const found = verdictOf.get(message);
    return !found ? message : found.verdict === 'replace' ? { ...message, text: found.text } : [];
  });
  const last = verdicts.at(-1);
  const refusal = last && last.verdict !== 'replace' ? refusalFor(last) : undefined;
  return { messages, notes: verdicts.flatMap((found) => (found ? noteOf(found) : [])), refusal };
}

/** A message that comes with a new plan is judged by the agent as it is deployed, which may have gained a guardrail. */
const takesNewPlan = ({ orders, plan }: Run): boolean => orders.replan || plan.followUps === 'latest';

export function hasUnscreened(run: Run): boolean {
  const isGuarded = run.revision > 1 && (run.plan.guardrails?.includes('message') || takesNewPlan(run));
  return isGuarded && run.inbox.unread.some(({ screened }) => !screened);
}

/** Judges the unread messages in place. It gives the run's ending when the latest of them was blocked. */
export async function screenInbox(run: Run): Promise<Ending | undefined> {
  const { inbox, journal, plan } = run;
  let refusal: Ending | undefined;
  while (hasUnscreened(run) && !run.cancelled) {
    const messages = inbox.unread.filter(({ screened }) => !screened);
    const items = messages.map(({ text }) => ({ on: 'message', text }) as const);
    const ifDeployed = takesNewPlan(run) || undefined;
    const verdicts = await guard({ ...run.toolScope, agents: [plan.agent], items, ifDeployed }, plan);
    for (const [index, message] of messages.entries()) {
      const found = verdicts[index];
      if (found) journal.record({ type: 'guardrail', on: 'message', ...noteOf(found) });
      refusal = found && found.verdict !== 'replace' ? refusalFor(found) : undefined;
      if (refusal) inbox.remove(message, journal.seq);
      else inbox.pass(message, found?.verdict === 'replace' ? found.text : message.text);
    }
  }
  return refusal;
}
