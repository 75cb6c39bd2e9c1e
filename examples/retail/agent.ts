import { type Agent, defineAgent, type Model, type Tool } from 'perdure';
import { actions } from './actions';
import { lookups } from './lookups';
import type { Store } from './store';

/** A run names its shop in its context, as in `context: { shop: 'a' }`. The model never sees that. */
export function retailTools(store: Store): Tool[] {
  return [...lookups(store), ...actions(store)];
}

export function retailAgent(model: Model, policy: string, tools: Tool[]): Agent {
  // The policy allows one call at a time.
  return defineAgent({ name: 'retail', model, instructions: policy, tools, parallelCalls: 1 });
}
