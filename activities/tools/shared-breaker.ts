// With `breaker.shared`, what a worker has seen of a dead tool in some runs spares the others their attempts.
import type { Agent } from '../../agents/agent';
import { breakerOpen } from '../../contracts/rules/wording';
import type { CallError } from '../../contracts/wire/outcome';
import type { Tool } from '../../tools/tool';

const breakers = new WeakMap<Tool, { failures: number; openUntil: number }>();

/** The refusal of a call while its tool is paused. After the pause, one call goes through as a probe. */
export function askSharedBreaker({ plan: { breaker } }: Agent, tool: Tool): CallError | undefined {
  const state = breaker.shared ? breakers.get(tool) : undefined;
  if (!state || state.failures < breaker.failures) return undefined;
  const seconds = Math.ceil((state.openUntil - Date.now()) / 1000);
  if (seconds > 0) return breakerOpen(tool.name, state.failures, seconds);
  state.openUntil = Date.now() + breaker.cooldown;
  return undefined;
}

/** Counts a call that has used up its attempts. Any other ending closes the breaker. */
export function tellSharedBreaker({ plan: { breaker } }: Agent, tool: Tool, exhausted: boolean): void {
  const failures = (breakers.get(tool)?.failures ?? 0) + 1;
  if (exhausted && breaker.shared) breakers.set(tool, { failures, openUntil: Date.now() + breaker.cooldown });
  else breakers.delete(tool);
}
