import { GUARDRAIL_MS } from '../../contracts/wire/activities';
import { toOutcome } from '../../tools/call/attempt';
import { within } from '../../util/within';
import { type Activity, ActivityError, findTool } from '../runtime/deployment';
import { boundsFor } from './attempt';

/** Makes an outcome of a result that did not come from the tool's own `run`: a delivery, an answer or a sub-agent's. */
export const accept: Activity<'agent:accept'> = async (deployment, { value, ...call }) => {
  const tool = await findTool(deployment, call);
  if (!tool)
    throw new ActivityError('NotDeployed', {
      message: `No worker has ${call.name}@${call.version}.`,
      retryable: false,
    });
  const bounds = boundsFor(deployment, call, { tool: tool.name, args: call.input });
  return within(2 * GUARDRAIL_MS, toOutcome(tool, value, bounds));
};
