import type { Spent } from '../contracts/activities';
import { isFullyPriced } from '../contracts/model';
import type { Limits } from '../contracts/plan';
import type { Usage } from '../contracts/run';
import { MAX } from '../contracts/sizes';
import { Ending } from './ending';
import type { Run } from './run';

export function totalTokens(usage: Usage): number {
  return usage.inputTokens + usage.outputTokens + usage.cacheReadTokens + usage.cacheWriteTokens;
}

export function addUsage({ state: { usage } }: Run, more: Usage): void {
  usage.inputTokens += more.inputTokens;
  usage.outputTokens += more.outputTokens;
  usage.cacheReadTokens += more.cacheReadTokens;
  usage.cacheWriteTokens += more.cacheWriteTokens;
  usage.toolCalls += more.toolCalls;
  // Rounded far below any price, so that a sum reads as 0.0135 and not 0.013499999999999998.
  usage.dollars = usage.dollars === null || more.dollars === null ? null : +(usage.dollars + more.dollars).toFixed(12);
}

export function spend(run: Run, { tokens, dollars }: Spent): void {
  const { input: inputTokens, output: outputTokens, cacheRead = 0, cacheWrite = 0 } = tokens;
  addUsage(run, {
    inputTokens,
    outputTokens,
    cacheReadTokens: cacheRead,
    cacheWriteTokens: cacheWrite,
    toolCalls: 0,
    dollars,
  });
}

/** What is left of each limit that the run has. */
export function remaining(run: Run): Partial<Limits> {
  const { limits, usage, turns } = run.state;
  const used = {
    turns,
    tokens: totalTokens(usage),
    dollars: usage.dollars ?? 0,
    toolCalls: usage.toolCalls,
    time: run.elapsed,
  };
  return Object.fromEntries(
    (Object.keys(limits) as (keyof Limits)[]).map((name) => [name, (limits[name] ?? 0) - used[name]]),
  );
}

/** The limits that leave no room for another model call. */
export function reachedLimits(run: Run): (keyof Limits)[] {
  return Object.entries(remaining(run)).flatMap(([name, left]) => (left > 0 ? [] : [name as keyof Limits]));
}

export function assertWithinLimits(run: Run): void {
  const { limits, usage } = run.state;
  if (limits.dollars !== undefined) {
    const { models, onInvalidCall } = run.plan;
    const all = typeof onInvalidCall === 'object' ? [...models, onInvalidCall.repairWith] : models;
    const unpriced = all.find((model) => !isFullyPriced(model.price));
    if (unpriced || usage.dollars === null) {
      // The plan's prices are pinned, so keeping the limit would stop every follow-up too.
      delete limits.dollars;
      throw new Ending(
        // Work that is done is kept, and not compensated.
        run.state.turns ? 'limit_reached' : 'failed',
        `The run has a dollar limit, but ${unpriced?.id ?? 'a model that it used'} has no full price. ` +
          'For new runs, give the model a price option. This one goes on without that limit if you send it a message.',
      );
    }
  }
  const [name] = reachedLimits(run);
  if (name) {
    const limit = name === 'time' ? `${(limits.time ?? 0) / 1000} s` : limits[name];
    throw new Ending(
      'limit_reached',
      `The run reached its limit on ${name} (${limit}). Its work is kept: raise the limit to go on.`,
      { limit: name },
    );
  }
  if (run.ledger.size >= MAX.effects)
    throw new Ending(
      'limit_reached',
      `The run holds ${MAX.effects} records of side effects, which is the most that it can. Start a new run.`,
    );
}
