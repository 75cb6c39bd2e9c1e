import { checkContext } from '../../agents/per-run';
import { type JsonObject, jsonBytes } from '../../contracts/rules/json';
import { MAX } from '../../contracts/rules/sizes';
import type { GuardItem } from '../../contracts/wire/guardrail';
import { pinnedCall } from '../../tools/call/parse';
import { toContent } from '../../tools/result/content';
import type { RunContext } from '../../tools/tool';
import { type Activity, agentFor, findTool } from '../runtime/deployment';
import { type GuardSubject, guardrailsOf, judge } from './judge';

/** Judges messages, calls or an answer. Results are judged where they arise, so that history never holds them. */
export const guard: Activity<'agent:guard'> = async (deployment, { agents, items, ifDeployed, isNew, ...scope }) => {
  const guardrails = guardrailsOf(deployment, agents, items[0]?.on ?? 'message', ifDeployed);
  const { context: given = {} } = scope;
  // Planning says what is wrong with a context. It must only not reach a guardrail.
  const check = (): Promise<RunContext | undefined> =>
    checkContext(agentFor(deployment, scope).agent, given).catch(() => (isNew ? undefined : given));
  // The agent as it is deployed may have defaults that the run's context lacks.
  const context = isNew || ifDeployed ? await check() : given;
  if (!context) return items.map(() => ({ verdict: 'error', reason: 'The context could not be checked.' }));

  const subjectOf = async (item: GuardItem): Promise<GuardSubject> => {
    if (item.on !== 'call') return item;
    const tool = await findTool(deployment, { ...item, agent: scope.agent });
    const parsed = tool && (await pinnedCall(tool, item, { orPinned: true }));
    const input = parsed && 'args' in parsed ? (toContent(parsed.args).result as JsonObject) : item.input;
    return { on: 'call', tool: item.name, input };
  };
  const verdicts = await Promise.all(items.map(async (item) => judge(guardrails, await subjectOf(item), context)));
  let bytes = 0;
  return verdicts.map((found) => {
    bytes += jsonBytes(found);
    if (!found || bytes <= MAX.pageBytes) return found;
    bytes -= jsonBytes(found);
    return { verdict: 'error', reason: "The guardrail's verdict is too long." };
  });
};
