import { jsonBytes } from '../../contracts/rules/json';
import { formatBytes, MAX } from '../../contracts/rules/sizes';
import { clip, messageOf } from '../../contracts/rules/text';
import { toContent } from '../../tools/result/content';
import { type Activity, agentFor } from '../runtime/deployment';
import { readJson } from './read-json';

/** Holds a final answer to the agent's `output` schema. */
export const checkAnswer: Activity<'agent:check-answer'> = async (deployment, { text, ...scope }) => {
  const { output: contract } = agentFor(deployment, scope).agent;
  const wrong = (issue: string) => ({ errors: [{ field: '(root)', issue }] });
  const json = readJson(text);
  if (json === undefined) return wrong('must be valid JSON, with nothing around it');
  try {
    // A deploy may have dropped the schema that this run was given.
    const parsed = contract ? await contract.parse(json) : ({ ok: true, value: json } as const);
    if (!parsed.ok) return { errors: parsed.errors };
    const output = toContent(parsed.value).result;
    return jsonBytes(output) <= MAX.replyBytes ? { output } : wrong(`must be at most ${formatBytes(MAX.replyBytes)}`);
  } catch (thrown) {
    return wrong(clip(messageOf(thrown), 500));
  }
};
