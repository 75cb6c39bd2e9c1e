// The activities that run a tool's other functions.
import type { HookInput } from '../contracts/activities';
import type { Outcome } from '../contracts/outcome';
import { fallBack, reconcile as reconcileCall } from '../tools/attempt-tool';
import { parseCall } from '../tools/check-call';
import type { Tool, ToolContext } from '../tools/tool';
import type { Blobs } from './blobs';
import { ActivityError, type Deployment } from './deployment';
import type { Activity } from './index';
import { boundsFor, runAttempt } from './tool-call';

export const reconcile: Activity<'agent:reconcile'> = (deployment, input) =>
  runHook(deployment, input, 'reconcile', (tool, args, context) =>
    reconcileCall(tool, args, context, boundsFor(deployment, input)),
  );

export const fallback: Activity<'agent:fallback'> = (deployment, input) =>
  runHook(deployment, input, 'fallback', (tool, args) =>
    fallBack(tool, args, input.lastError, boundsFor(deployment, input)),
  );

export const compensate: Activity<'agent:compensate'> = (deployment, input) =>
  runHook(deployment, input, 'compensate', async (tool, args, context) => {
    await tool.compensate?.(args, await wholeResult(input.outcome, deployment.blobs), context);
    return null;
  });

async function runHook<Result>(
  deployment: Deployment,
  input: HookInput,
  hook: 'reconcile' | 'fallback' | 'compensate',
  work: (tool: Tool, args: unknown, context: ToolContext) => Promise<Result>,
): Promise<Result> {
  const { agent, name, version, earlier = 0 } = input;
  const tool = deployment.agents.get(agent)?.findTool(name, version);
  if (!tool?.[hook])
    throw new ActivityError('NotDeployed', {
      message: `This worker has no ${hook} for ${name}@${version}.`,
      retryable: true,
    });
  const parsed = await parseCall(tool, version, input.input);
  if ('error' in parsed)
    throw new ActivityError('Declined', {
      message: `${name} no longer accepts the arguments of this call.`,
      retryable: false,
    });
  // For `reconcile`, `attempt` is the tool's attempt that it is asked about.
  return runAttempt(deployment, input, earlier + 1, (context) => work(tool, parsed.args, context));
}

async function wholeResult(outcome: Outcome | undefined, blobs: Blobs): Promise<unknown> {
  if (!outcome || outcome.error) return null;
  if (!outcome.stored) return outcome.result;
  const data = await blobs.get(outcome.stored.blob);
  if (!data) throw new Error('The result of the call is no longer stored.');
  const text = new TextDecoder().decode(data);
  return outcome.stored.json ? JSON.parse(text) : text;
}
