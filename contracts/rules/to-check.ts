import type { CallToCheck } from '../wire/activities';
import type { PlannedTool } from '../wire/plan';
import type { JsonObject } from './json';
import { fingerprint } from './text';

/** What a worker is told of a call that it is to check. */
export function toCheck(
  revision: number,
  tool: Pick<PlannedTool, 'name' | 'version' | 'policy'> & Partial<PlannedTool>,
  input: JsonObject,
): CallToCheck {
  const { name, version, inputSchema, policy } = tool;
  const schema = inputSchema && fingerprint(JSON.stringify(inputSchema));
  const effect = revision > 1 ? policy.effect : undefined;
  return { name, version, schema, once: policy.effect === 'once' || undefined, effect, input };
}
