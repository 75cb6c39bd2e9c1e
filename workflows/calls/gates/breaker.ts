import { breakerOpen } from '../../../contracts/rules/wording';
import type { CallError } from '../../../contracts/wire/outcome';
import type { Run } from '../../run/run';
import type { Layer } from '../layers/layer';
import { readyIn, refusal, type ToolCall } from '../tool-call';
import type { Gate } from './gate';

/** Answers calls to a tool that keeps failing, without running them. */
export const breaker: Gate = {
  before(run, calls) {
    for (const call of readyIn(calls)) {
      const error = askBreaker(run, call.tool.name);
      if (error) call.refuse(error);
    }
  },
  after(run, calls) {
    const opened =
      run.revision > 1
        ? calls[0]?.turn.tripped.size
        : calls.filter((call) => tellBreaker(run, call.written.name, call.end)).length;
    // The breaker now answers these calls, and its probe must not be taken for a loop.
    if (opened) run.guards.forgetCalls();
  },
};

/** Counts each call as it ends, so that a breaker also answers the calls of this turn that still wait for a slot. */
export const tripBreaker: Layer = (run, call, next) => {
  if (run.revision === 1) return next();
  const { name } = call.tool;
  const { tripped } = call.turn;
  const error = tripped.has(name) && askBreaker(run, name);
  if (error) return Promise.resolve(refusal({ ...error, effect: call.earlier.effect }));
  return next().then((end) => {
    if (tellBreaker(run, name, end)) tripped.add(name);
    return end;
  });
};

/** The refusal of a call whose tool's breaker is open. After the cooling time, one call goes through as a probe. */
function askBreaker(run: Run, name: string): CallError | undefined {
  const state = run.guards.counts.breakers.find(({ tool }) => tool === name);
  if (state?.openUntil === undefined) return undefined;
  const seconds = Math.ceil((state.openUntil - Date.now()) / 1000);
  if (seconds > 0) return breakerOpen(name, state.failures, seconds);
  state.openUntil = Date.now() + run.plan.breaker.cooldown;
  return undefined;
}

/** Counts the calls in a row that used up their retries, and says whether that opens the breaker. Any other answer closes it. */
function tellBreaker(run: Run, name: string, end: ToolCall['end']): boolean {
  if (!end?.attempts) return false;
  const { counts } = run.guards;
  const { failures: threshold, cooldown } = run.plan.breaker;
  const failures = (counts.breakers.find(({ tool }) => tool === name)?.failures ?? 0) + 1;
  counts.breakers = counts.breakers.filter(({ tool }) => tool !== name);
  if (!end.exhausted) return false;
  const opens = failures >= threshold;
  counts.breakers.push({ tool: name, failures, openUntil: opens ? Date.now() + cooldown : undefined });
  return opens;
}
