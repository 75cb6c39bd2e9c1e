// The activities that run a tool's other functions.

import type { HookInput } from '../../contracts/wire/activities';
import type { Outcome } from '../../contracts/wire/outcome';
import type { Blobs } from '../../temporal/blobs';
import { fallBack, reconcile as reconcileCall } from '../../tools/call/attempt';
import { pinnedCall } from '../../tools/call/parse';
import type { Bounds } from '../../tools/result/bound';
import type { Tool, ToolContext } from '../../tools/tool';
import { ToolError } from '../../tools/tool-error';
import { type Activity, ActivityError, type Deployment, findTool } from '../runtime/deployment';
import { boundsFor, runAttempt } from './attempt';

export const reconcile: Activity<'agent:reconcile'> = (deployment, input) =>
  runHook(deployment, input, 'reconcile', async (tool, args, context, bounds) => {
    const found = await reconcileCall(tool, args, context, bounds);
    // Revision 1 would take this answer to mean that nothing happened.
    if (found.wait && !input.pin) throw new ToolError('This run is too old to wait for a result.');
    return found;
  });

export const fallback: Activity<'agent:fallback'> = (deployment, input) =>
  runHook(deployment, input, 'fallback', (tool, args, _, bounds) => fallBack(tool, args, input.lastError, bounds));

export const compensate: Activity<'agent:compensate'> = (deployment, input) =>
  runHook(deployment, input, 'compensate', async (tool, args, context) => {
    await tool.compensate?.(args, await wholeResult(input.outcome, deployment.blobs), context);
    return null;
  });

async function runHook<Result>(
  deployment: Deployment,
  input: HookInput,
  hook: 'reconcile' | 'fallback' | 'compensate',
  work: (tool: Tool, args: unknown, context: ToolContext, bounds: Bounds) => Promise<Result>,
): Promise<Result> {
  const { name, version, earlier = 0 } = input;
  const tool = await findTool(deployment, input);
  if (!tool?.[hook])
    throw new ActivityError('NotDeployed', {
      message: `This worker has no ${hook} for ${name}@${version}.`,
      retryable: true,
    });
  const parsed = await pinnedCall(tool, input, { orPinned: true });
  if ('error' in parsed)
    throw new ActivityError('Declined', {
      message: `${name} no longer accepts the arguments of this call.`,
      retryable: false,
    });
  const bounds = boundsFor(deployment, input, { tool: name, args: parsed.args });
  // For `reconcile`, `attempt` is the tool's attempt that it is asked about.
  return runAttempt(bounds, input, { tool: name, source: hook, number: earlier + 1 }, (context) =>
    work(tool, parsed.args, context, bounds),
  );
}

export async function wholeResult(outcome: Outcome | undefined, blobs: Blobs): Promise<unknown> {
  if (!outcome || outcome.error) return null;
  if (!outcome.stored) return outcome.result;
  const data = await blobs.get(outcome.stored.blob);
  if (!data) throw new Error('The result of the call is no longer stored.');
  const text = new TextDecoder().decode(data);
  return outcome.stored.json ? JSON.parse(text) : text;
}
