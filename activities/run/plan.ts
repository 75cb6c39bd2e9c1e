import { activityInfo, getClient } from '@temporalio/activity';
import type { Catalog, DeployedAgent } from '../../agents/deployed-agent';
import { BadContext, checkContext, hiddenFrom, instructionsFor, isPerRun } from '../../agents/per-run';
import { takePage } from '../../contracts/rules/page';
import { clip, messageOf, nearestFirst } from '../../contracts/rules/text';
import type { PlanPage, PlanRequest } from '../../contracts/wire/activities';
import type { Plan } from '../../contracts/wire/plan';
import { isToolError } from '../../tools/tool-error';
import { within } from '../../util/within';
import { type Activity, ActivityError, type Deployment } from '../runtime/deployment';
import { reportError } from '../tools/report';

/** During a rolling deploy, another worker may already have a new agent. */
const TRIES_FOR_UNKNOWN_AGENT = 4;
/** Attempts for an agent's own `instructions` and `offer`, which may ask a database, or kill their worker. */
const TRIES_TO_COMPUTE = 6;
const COMPUTE_MS = 30_000;

/** Pins an agent for a new run, one page of its catalog at a time. */
export const plan: Activity<'agent:plan'> = async (deployment, request) => {
  const { agent, query, from, context, screened } = request;
  if (!from) await deployment.refresh(agent);
  const deployed = deployment.agents.get(agent);
  if (!deployed) {
    const names =
      nearestFirst(agent, [...deployment.agents.keys()])
        .slice(0, 20)
        .join(', ') || 'none';
    const message = `There is no agent named "${clip(agent, 100)}". The worker has: ${names}.`;
    throw new ActivityError('NotDeployed', { message, retryable: activityInfo().attempt < TRIES_FOR_UNKNOWN_AGENT });
  }
  const { digest } = deployed.catalog.plan;
  const features = await featuresOf(deployment);
  const isUnscreened = deployed.catalog.plan.guardrails?.includes('message') && !screened;
  if (isPerRun(deployed.agent) && (!context || isUnscreened))
    return {
      items: [{ laterPlan: { ...deployed.catalog.plan, instructions: '', features } }],
      total: 1,
      digest,
      perRun: true,
    };

  const { catalog, ...own } = context ? await planForRun(deployment, deployed, request) : { catalog: deployed.catalog };
  const whole = { ...catalog.plan, features };
  const entries = [whole.needs ? { laterPlan: whole } : { plan: whole }, ...catalog.tools.map((tool) => ({ tool }))];
  const routed = from || !query ? undefined : await deployed.route(catalog, query);
  return { ...takePage(entries, from), digest, ...own, ...routed };
};

/** Users' code runs for the first page alone, so that the pages of one plan always agree. */
async function planForRun(
  { prompts }: Deployment,
  deployed: DeployedAgent,
  { context: given = {}, from, hidden }: PlanRequest,
): Promise<{ catalog: Catalog } & Pick<PlanPage, 'context' | 'hidden'>> {
  if (from) return { catalog: deployed.catalogFor('', hidden) };
  const { agent, current } = deployed;
  const { attempt } = activityInfo();
  const compute = async () => {
    if (attempt > TRIES_TO_COMPUTE) throw new Error('Workers stopped responding while it ran.');
    const context = await checkContext(agent, given);
    return [context, await instructionsFor(agent, context), await hiddenFrom(agent, current, context)] as const;
  };
  try {
    const [context, instructions, own] = await within(COMPUTE_MS, compute());
    const catalog = deployed.catalogFor(instructions, own);
    prompts.rememberCatalog(catalog);
    return { catalog, context: agent.context && context, hidden: own };
  } catch (thrown) {
    if (thrown instanceof BadContext)
      throw new ActivityError('Declined', { message: thrown.message, retryable: false });
    reportError(thrown, '', 'agent');
    const message = `The instructions, offer or context of ${agent.name} failed: ${clip(messageOf(thrown), 1000)}`;
    throw new ActivityError('Declined', { message, retryable: attempt < TRIES_TO_COMPUTE && !isToolError(thrown) });
  }
}

/** Setting an attribute that is not registered would stall the run. */
async function featuresOf({
  attributes,
  encrypted,
  tracer,
  onApproval,
  onWait,
}: Deployment): Promise<Plan['features']> {
  const [searchable, labelled] = await Promise.all([
    attributes.agentAndStatus(getClient()),
    attributes.labels(getClient()),
  ]);
  return {
    searchAttributes: searchable || undefined,
    labels: labelled || undefined,
    encrypted: encrypted || undefined,
    traced: tracer && true,
    notifies: onApproval && true,
    announces: onWait && true,
  };
}
