import { takePage } from '../../contracts/rules/page';
import { type GuardingAgents, type GuardVerdict, noteOf } from '../../contracts/wire/guardrail';
import { type Plan, RESERVED_TOOL_NAMES } from '../../contracts/wire/plan';
import type { Run } from '../run/run';
import { type InputOf, performOnSomeWorker, readFailure } from '../temporal/activity';

type GuardRequest = InputOf<'agent:guard'>;

/** Has workers judge some items. Where none can, the verdict is an error, which lets nothing through. */
export async function guard(
  { items, ...request }: GuardRequest,
  { unavailableAfter }: Pick<Plan, 'unavailableAfter'>,
): Promise<(GuardVerdict | null)[]> {
  const verdicts: (GuardVerdict | null)[] = [];
  while (verdicts.length < items.length) {
    const page = takePage(items, verdicts.length).items;
    const options = { summary: `Guardrail: ${page[0]?.on}` };
    try {
      verdicts.push(
        ...(await performOnSomeWorker('agent:guard', { ...request, items: page }, options, unavailableAfter)),
      );
    } catch (error) {
      const { type, message } = readFailure(error);
      if (type === 'Cancelled') throw error;
      verdicts.push(
        ...page.map(() => ({ verdict: 'error', reason: `The guardrail could not be run. ${message}` }) as const),
      );
    }
  }
  return verdicts;
}

/** Judges one message or answer by the run's own guardrail, and records any verdict. */
export async function guardText(run: Run, on: 'message' | 'answer', text: string): Promise<GuardVerdict | null> {
  const [found = null] = await guard({ ...run.toolScope, agents: [run.plan.agent], items: [{ on, text }] }, run.plan);
  if (found) run.journal.record({ type: 'guardrail', on, ...noteOf(found) });
  return found;
}

/** A caller's guardrails cover its sub-agents, or handing a task on would be a way round them. */
export function guardingAgents({ agent, guardrails = [] }: Plan, above: GuardingAgents | undefined): GuardingAgents {
  const agentsFor = (kind: keyof GuardingAgents): string[] => [
    ...new Set([...(guardrails.includes(kind) ? [agent] : []), ...(above?.[kind] ?? [])]),
  ];
  return { call: agentsFor('call'), result: agentsFor('result') };
}

/** Perdure's own tools show only what has already passed. */
export function resultGuards({ guarding }: Run, tool: string): string[] | undefined {
  return guarding.result.length && !RESERVED_TOOL_NAMES.includes(tool) ? guarding.result : undefined;
}
