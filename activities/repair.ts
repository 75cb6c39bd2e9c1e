import { callsIn, textOf } from '../contracts/conversation';
import { isJsonObject, jsonBytes, nestsDeeperThan } from '../contracts/json';
import { MAX } from '../contracts/sizes';
import { agentFor } from './deployment';
import type { Activity } from './index';
import { readJson } from './read-json';
import { requestReply } from './request-reply';

const INSTRUCTIONS = `Another model made a tool call with invalid arguments. Call the same tool once, with the arguments corrected.
Keep what the call meant, and change only what the error requires. Never invent a value that the task does not give: \
if the call cannot be mended without guessing, say so and make no call.`;

/** Asks the repair model for valid arguments. It cannot be forced to call, so JSON in its text counts too. */
export const repair: Activity<'agent:repair'> = async (deployment, { task, intent, written, error, ...scope }) => {
  const deployed = agentFor(deployment, scope);
  const { plan, tools } = await deployment.prompts.catalog(deployed, scope.digest);
  const { content, stop, tokens, dollars } = await requestReply(deployed, {
    spec: typeof plan.onInvalidCall === 'object' ? plan.onInvalidCall.repairWith : plan.models[0],
    place: -1,
    instructions: INSTRUCTIONS,
    tools: tools.filter(({ name }) => name === error.tool),
    messages: [
      { role: 'user', text: JSON.stringify({ task, said_before_the_call: intent, arguments: written, error }) },
    ],
  });
  const [call, ...more] = callsIn(content);
  const input = call
    ? call.name === error.tool && !call.malformed && !more.length && call.input
    : readJson(textOf(content));
  const usable =
    (stop === 'calls' || stop === 'end') &&
    isJsonObject(input) &&
    !nestsDeeperThan(input, MAX.depth) &&
    jsonBytes(input) <= MAX.changedArgumentsBytes;
  return { tokens, dollars, input: usable ? input : undefined };
};
