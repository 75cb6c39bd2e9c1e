import { activityInfo, getClient } from '@temporalio/activity';
import { isGrpcServiceError } from '@temporalio/client';
import { SEARCH_ATTRIBUTES } from '../contracts/names';
import { takePage } from '../contracts/page';
import type { Plan } from '../contracts/plan';
import type { Entry } from '../contracts/state';
import { clip, nearestFirst } from '../contracts/text';
import { ActivityError, type Deployment } from './deployment';
import type { Activity } from './index';

/** During a rolling deploy, another worker may already have a new agent. */
const TRIES_FOR_UNKNOWN_AGENT = 4;
const RECHECK_MS = 60_000;
const INVALID_ARGUMENT = 3;

const searchable = new WeakMap<Deployment, { at: number; answer: boolean }>();

/** Pins an agent for a new run, one page of its catalog at a time. */
export const plan: Activity<'agent:plan'> = async (deployment, { agent, query, from }) => {
  const deployed = deployment.agents.get(agent);
  if (!deployed) {
    const names =
      nearestFirst(agent, [...deployment.agents.keys()])
        .slice(0, 20)
        .join(', ') || 'none';
    const message = `There is no agent named "${clip(agent, 100)}". The worker has: ${names}.`;
    throw new ActivityError('NotDeployed', { message, retryable: activityInfo().attempt < TRIES_FOR_UNKNOWN_AGENT });
  }
  const { plan: pinned, tools } = deployed.catalog;
  const features: Plan['features'] = {
    searchAttributes: (await hasSearchAttributes(deployment)) || undefined,
    encrypted: deployment.encrypted || undefined,
    traced: deployment.tracer && true,
    notifies: deployment.onApproval && true,
  };
  const entries: Entry[] = [{ plan: { ...pinned, features } }, ...tools.map((tool) => ({ tool }))];
  const loads = from ? undefined : await deployed.route(query);
  return { ...takePage(entries, from), digest: pinned.digest, loads };
};

/** Setting an attribute that is not registered would stall the run. A query tells, and needs no operator's rights. */
async function hasSearchAttributes(deployment: Deployment): Promise<boolean> {
  const last = searchable.get(deployment);
  if (last && Date.now() - last.at < RECHECK_MS) return last.answer;
  const client = getClient();
  const query = Object.values(SEARCH_ATTRIBUTES)
    .map((name) => `${name} = '-'`)
    .join(' AND ');
  try {
    await client.withDeadline(Date.now() + 5000, () => client.workflow.count(query));
    searchable.set(deployment, { at: Date.now(), answer: true });
    return true;
  } catch (error) {
    const { cause } = error as Error;
    if (isGrpcServiceError(cause) && cause.code === INVALID_ARGUMENT)
      searchable.set(deployment, { at: Date.now(), answer: false });
    return false;
  }
}
