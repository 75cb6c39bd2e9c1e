import { activityInfo, getClient } from '@temporalio/activity';
import type { ToolInput, ToolOutput } from '../contracts/activities';
import { FIND_TOOLS } from '../contracts/plan';
import { schemaHint } from '../contracts/schema-hint';
import { toOutcome } from '../tools/attempt-tool';
import { parseCall, schemaPrint } from '../tools/check-call';
import { ActivityError, type Deployment } from './deployment';
import { boundsFor, runAttempt } from './tool-call';

/** Makes one attempt of a call. It serves every `tool:<name>@<version>`, also those that this worker lacks. */
export async function tool(deployment: Deployment, input: ToolInput): Promise<ToolOutput> {
  const { activityType, attempt: tried } = activityInfo();
  const attempt = (input.earlier ?? 0) + tried;
  const [, name = '', version] = /^tool:(.+)@(\d+)$/.exec(activityType) ?? [];
  const found = deployment.agents.get(input.agent)?.findTool(name, Number(version));
  // Not for Temporal to retry, which would use up the call's attempts. The workflow tries another worker.
  if (!found)
    throw new ActivityError('NotDeployed', {
      message: `This worker lacks ${activityType}.`,
      retryable: false,
    });

  const parsed = await parseCall(found, Number(version), input.input);
  if ('error' in parsed) {
    const effect = attempt > 1 && found.policy.effect === 'idempotent' ? 'unknown' : 'none';
    return {
      outcome: { error: { ...parsed.error, effect, schema_hint: schemaHint(found.inputSchema) } },
      attempt: attempt - 1,
    };
  }
  if (input.approved && !input.approved.includes(schemaPrint(found)))
    return { reapprove: schemaPrint(found), input: parsed.json, earlier: attempt - 1 };
  if (found.policy.effect === 'once') await confirmStillWanted();

  const value = await runAttempt(deployment, input, attempt, (context) => found.run(parsed.args, context));
  const outcome = await toOutcome(found, value, boundsFor(deployment, input));
  const loads = name === FIND_TOOLS ? (value as { loaded: string[] }).loaded : undefined;
  return { outcome: outcome.error ? outcome : { ...outcome, loads }, attempt: attempt > 1 ? attempt : undefined };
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
