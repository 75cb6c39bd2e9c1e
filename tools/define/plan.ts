import type { Hook, PlannedTool } from '../../contracts/wire/plan';
import type { Tool } from '../tool';

const HOOKS = ['key', 'reconcile', 'compensate', 'fallback', 'needsApproval'] satisfies Hook[];

/** A tool as a plan pins it. */
export function planTool(tool: Tool): PlannedTool {
  const { name, version, description, inputSchema, policy, delegate } = tool;
  const hooks = HOOKS.filter((hook) => tool[hook]);
  return {
    name,
    version,
    description,
    inputSchema,
    policy,
    ...(hooks.length && { hooks }),
    ...(delegate && { delegate }),
    ...(tool.program && { program: true }),
  };
}
