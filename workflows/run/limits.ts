import { MAX } from '../../contracts/rules/sizes';
import { isFullyPriced } from '../../contracts/wire/model';
import type { Limits } from '../../contracts/wire/plan';
import { Ending } from './ending';
import type { Run } from './run';

/** Ends a run that has no room for another model call. */
export function assertWithinLimits(run: Run): void {
  const { limits, usage } = run.budget;
  if (limits.dollars !== undefined) {
    const { models, onInvalidCall } = run.plan;
    const all = typeof onInvalidCall === 'object' ? [...models, onInvalidCall.repairWith] : models;
    const unpriced = all.find((model) => !isFullyPriced(model.price));
    if (unpriced || usage.dollars === null) {
      // The plan's prices are pinned, so keeping the limit would stop every follow-up too.
      run.budget.dropDollarLimit();
      throw new Ending(
        // Work that is done is kept, and not compensated.
        run.turns.count ? 'limit_reached' : 'failed',
        `The run has a dollar limit, but ${unpriced?.id ?? 'a model that it used'} has no full price. ` +
          'For new runs, give the model a price option. This one goes on without that limit if you send it a message.',
      );
    }
  }
  const [name] = run.budget.reached();
  if (name) throw limitReached(run, name);
  if (run.ledger.size >= MAX.effects)
    throw new Ending(
      'limit_reached',
      `The run holds ${MAX.effects} records of side effects, which is the most that it can. Start a new run.`,
    );
}

export function limitReached({ budget: { limits } }: Run, name: keyof Limits, cause = ''): Ending {
  const limit = name === 'time' ? `${(limits.time ?? 0) / 1000} s` : limits[name];
  const reason = `The run reached its limit on ${name} (${limit}). Its work is kept: raise the limit to go on. ${cause}`;
  return new Ending('limit_reached', reason.trim(), { limit: name });
}

/** When the run reaches its time limit, in epoch milliseconds. Nothing is retried after that. */
export function timeLimitAt({ revision, budget }: Run): number | undefined {
  const { time } = budget.remaining();
  return revision > 1 && time !== undefined ? Date.now() + time : undefined;
}
