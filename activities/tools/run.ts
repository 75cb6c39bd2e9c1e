import { activityInfo, getClient } from '@temporalio/activity';
import { schemaHint } from '../../contracts/rules/schema-hint';
import { cannotWait, stillUnknown } from '../../contracts/rules/wording';
import type { ToolInput, ToolOutput } from '../../contracts/wire/activities';
import { readToolActivityType } from '../../contracts/wire/names';
import { FIND_TOOLS } from '../../contracts/wire/plan';
import { toOutcome } from '../../tools/call/attempt';
import { pinnedCall, schemaPrint } from '../../tools/call/parse';
import type { ToolContext } from '../../tools/tool';
import { waitIn } from '../../tools/wait-for';
import { ActivityError, agentFor, currentRun, type Deployment, findTool } from '../runtime/deployment';
import { boundsFor, runAttempt } from './attempt';
import { reportError } from './report';
import { tellSharedBreaker } from './shared-breaker';
import { startKey } from './shared-key';

/** Makes one attempt of a call. It serves every `tool:<name>@<version>`, also those that this worker lacks. */
export async function tool(deployment: Deployment, input: ToolInput): Promise<ToolOutput> {
  const { activityType, attempt: tried } = activityInfo();
  const attempt = (input.earlier ?? 0) + tried;
  const { name = '', version = 0 } = readToolActivityType(activityType) ?? {};
  const found = await findTool(deployment, { agent: input.agent, name, version });
  // Not for Temporal to retry, which would use up the call's attempts. The workflow tries another worker.
  if (!found)
    throw new ActivityError('NotDeployed', {
      message: `This worker lacks ${activityType}.`,
      retryable: false,
    });

  // Temporal retries only under a policy from before the tool became run-once.
  if (found.policy.effect === 'once' && tried > 1)
    return { outcome: { error: stillUnknown(name) }, attempt: attempt - 1 };

  // What was valid when the call was made may no longer be when it is approved.
  const revalidate = Boolean(input.approved) && attempt === 1;
  const parsed = await pinnedCall(found, { ...input, version }, { revalidate });
  if ('error' in parsed) {
    if ('thrown' in parsed) reportError(parsed.thrown, name, 'input', attempt);
    const effect = attempt > 1 && found.policy.effect === 'idempotent' ? 'unknown' : 'none';
    return {
      outcome: {
        error: { ...parsed.error, effect, schema_hint: parsed.error.field_errors && schemaHint(found.inputSchema) },
      },
      attempt: attempt - 1,
    };
  }
  if (input.approved && !input.approved.includes(schemaPrint(found)))
    return { reapprove: schemaPrint(found), input: parsed.json, earlier: attempt - 1 };
  const bounds = boundsFor(deployment, input, { tool: name, args: parsed.args });
  if (input.shared) await startKey(input.shared, input);
  if (found.policy.effect === 'once') await confirmStillWanted();

  if (name === FIND_TOOLS) return { ...(await findTools(deployment, input, parsed.args as never)), attempt };

  const { agent } = agentFor(deployment, input);
  const work = (context: ToolContext): unknown => found.run(parsed.args, context);
  const value = await runAttempt(bounds, input, { tool: name, source: 'run', number: attempt }, work).catch(
    (error: unknown) => {
      if (error instanceof ActivityError && (!error.detail.retryable || attempt >= found.policy.retry.maximumAttempts))
        tellSharedBreaker(agent, found, error.detail.retryable);
      throw error;
    },
  );
  tellSharedBreaker(agent, found, false);
  const wait = waitIn(value);
  // Only revision 1 sends no pin, and it knows of no waits.
  if (wait && input.pin) return { wait, attempt };
  const effect = found.policy.effect === 'read' ? 'none' : 'unknown';
  const outcome = wait ? { error: cannotWait(name, effect) } : await toOutcome(found, value, bounds);
  return { outcome, attempt: attempt > 1 ? attempt : undefined };
}

/** Searches the run's own catalog, which may be older than the worker's. */
async function findTools(
  deployment: Deployment,
  input: ToolInput,
  { query, limit }: { query: string; limit: number },
): Promise<ToolOutput> {
  const deployed = agentFor(deployment, input);
  // Revision 1 sends no digest. An execution has one plan, so its id serves as well.
  const catalog = await deployment.prompts.catalog(deployed, input.digest ?? currentRun().execution);
  const { loads, spent } = await deployed.rankerFor(catalog)(query, limit);
  return { outcome: { result: { loaded: loads }, loads }, spent };
}

/** A worker that was paused may hold a task that Temporal has long given up, and `reconcile` has since overruled. */
async function confirmStillWanted(): Promise<void> {
  const client = getClient();
  try {
    await client.withDeadline(Date.now() + 5000, () => client.activity.heartbeat(activityInfo().taskToken));
  } catch {
    throw new ActivityError('Declined', {
      message: 'The attempt was not started, since Temporal did not confirm it.',
      retryable: true,
    });
  }
}
