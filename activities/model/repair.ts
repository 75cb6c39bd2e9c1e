import { isJsonObject, jsonBytes, nestsDeeperThan } from '../../contracts/rules/json';
import { MAX } from '../../contracts/rules/sizes';
import { callsIn, textOf } from '../../contracts/wire/conversation';
import { type Activity, agentFor } from '../runtime/deployment';
import { readJson } from './read-json';
import { requestReply } from './request';

const INSTRUCTIONS = `Another model made a tool call with invalid arguments. Call the same tool once, with the arguments corrected.
Keep what the call meant, and change only what the error requires. Never invent a value that neither the task nor a later message gives: \
if the call cannot be mended without guessing, say so and make no call.`;

/** Asks the repair model for valid arguments. It cannot be forced to call, so JSON in its text counts too. */
export const repair: Activity<'agent:repair'> = async (
  deployment,
  { task, said, intent, written, error, ...scope },
) => {
  const deployed = agentFor(deployment, scope);
  const { plan, tools } = await deployment.prompts.catalog(deployed, scope.digest);
  const { content, stop, tokens, dollars } = await requestReply(deployed, {
    spec: typeof plan.onInvalidCall === 'object' ? plan.onInvalidCall.repairWith : plan.models[0],
    place: -1,
    instructions: INSTRUCTIONS,
    tools: tools.filter(({ name }) => name === error.tool),
    messages: [
      {
        role: 'user',
        text: JSON.stringify({ task, later_messages: said, said_before_the_call: intent, arguments: written, error }),
      },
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
