// What an execution starts from. Either can be larger than one payload, so both come in pages.

import type { JsonObject } from '../../contracts/rules/json';
import { readPages } from '../../contracts/rules/page';
import { clip } from '../../contracts/rules/text';
import type { PlanPage, PlanRequest, Spent } from '../../contracts/wire/activities';
import type { Plan, PlannedTool } from '../../contracts/wire/plan';
import type { Entry, Source } from '../../contracts/wire/state';
import { perform } from '../temporal/activity';
import { laterRelease } from './snapshot';

export interface Planned {
  plan: Plan;
  tools: PlannedTool[];
  /** For a routed catalog: the tools to offer for the task, and what choosing them cost. */
  loads?: string[];
  spent: Spent[];
  /** With its defaults. */
  context?: JsonObject;
}

/** The agent as it is deployed now, for this context. `screen` gives the task as its message guardrail leaves it. */
export async function readPlan(
  agent: string,
  task: string,
  context: JsonObject | undefined,
  screen?: (plan: Plan) => Promise<string>,
): Promise<Planned> {
  const spent: Spent[] = [];
  // The first request cannot hold the context, since it must be the same as in revision 1.
  let request: Omit<PlanRequest, 'from'> = { agent, query: clip(task, 4000) };
  for (;;) {
    const pages: PlanPage[] = [];
    const [first, ...rest] = await readPages(async (from) => {
      const input = { ...request, from, hidden: pages[0]?.hidden };
      const page = await perform('agent:plan', input, { summary: 'Plan the run' });
      pages.push(page);
      spent.push(...(page.spent ?? []));
      return page;
    });
    // During a deploy, the pages of a large plan can come from two releases.
    if (pages.some(({ digest }) => digest !== pages[0]?.digest)) continue;
    const plan = first && ('plan' in first ? first.plan : 'laterPlan' in first && first.laterPlan);
    if (!plan) throw laterRelease();
    const [{ perRun, loads, context: checked = context }] = pages as [PlanPage];
    const tools = rest.flatMap((entry) => ('tool' in entry ? [entry.tool] : []));
    if (!perRun) return { plan, tools, loads, spent, context: checked };
    request = { ...request, context: context ?? {} };
    if (plan.guardrails?.includes('message'))
      request = { ...request, query: clip((await screen?.(plan)) ?? task, 4000), screened: true };
  }
}

/** The state of an earlier execution, or of another run. */
export async function copyState(source: Source): Promise<Entry[]> {
  let { execution } = source;
  for (;;) {
    let stamp: string | undefined;
    let changed: boolean | undefined;
    const entries = await readPages(async (from) => {
      const input = { ...source, execution, from, stamp };
      const page = await perform('agent:copy', input, { summary: 'Load the run so far' });
      ({ execution, stamp, changed } = page);
      return page;
    });
    // The source of a fork may go on, and compact or replan between two pages.
    if (!changed) return entries;
  }
}
