import type { Hook, PlannedTool } from '../contracts/plan';
import type { Tool } from './tool';

const HOOKS: Hook[] = ['key', 'reconcile', 'compensate', 'fallback', 'needsApproval'];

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
  };
}
