import { cancelled } from '../../../contracts/rules/wording';
import { refusal } from '../tool-call';
import type { Layer } from './layer';

/** Waits for one of the turn's `parallelCalls` places, then times and counts the call. */
export const slot: Layer = (run, call, next) => {
  const { tool, turn } = call;
  return (tool.delegate ? turn.agentSlots : turn.toolSlots)(async () => {
    if (run.cancelled) return refusal(cancelled(tool.name, call.earlier.effect));
    const startedAt = Date.now();
    const end = await next();
    call.ms = Date.now() - startedAt - call.waitedMs;
    if (end?.attempts) run.budget.add({ toolCalls: 1 });
    return end;
  });
};
