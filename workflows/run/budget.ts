import { workflowInfo } from '@temporalio/workflow';
import type { Spent } from '../../contracts/wire/activities';
import type { Limits } from '../../contracts/wire/plan';
import { noUsage, totalTokens, type Usage } from '../../contracts/wire/run';
import type { RunState } from '../../contracts/wire/state';
import type { StatePart } from './part';

/** What the run may spend, and what it has. */
export class Budget implements StatePart {
  readonly key = 'state';
  limits: Limits = { turns: 0 };
  usage: Usage = noUsage();
  private elapsedBefore = 0;
  private readonly openedAt = workflowInfo().runStartTime.getTime();
  private closedAt: number | undefined;

  /** `inbox.limits` have been sent, and count from the next turn. */
  constructor(
    private readonly turns: { readonly count: number },
    private readonly inbox: { readonly limits: Partial<Limits> },
  ) {}

  /** Milliseconds for which the run has been open. */
  get elapsed(): number {
    return this.elapsedBefore + Math.max(0, (this.closedAt ?? Date.now()) - this.openedAt);
  }

  /** Stops the clock, so that a later query of this execution reads the same state on any worker. */
  stopClock(): void {
    this.closedAt = Date.now();
  }

  setLimits(limits: Partial<Limits>): void {
    Object.assign(this.limits, limits);
  }

  dropDollarLimit(): void {
    delete this.limits.dollars;
  }

  add(more: Partial<Usage>): void {
    const { usage } = this;
    const { dollars, ...counts } = { ...noUsage(), ...more };
    for (const name of Object.keys(counts) as (keyof typeof counts)[]) usage[name] += counts[name];
    // Rounded far below any price, so that a sum reads as 0.0135 and not 0.013499999999999998.
    usage.dollars = usage.dollars === null || dollars === null ? null : +(usage.dollars + dollars).toFixed(12);
  }

  spend({ tokens, dollars }: Spent): void {
    const { input: inputTokens, output: outputTokens, cacheRead = 0, cacheWrite = 0 } = tokens;
    this.add({ inputTokens, outputTokens, cacheReadTokens: cacheRead, cacheWriteTokens: cacheWrite, dollars });
  }

  /** A router's model need not have a price. Where it has none, a dollar limit goes on without it. */
  spendOnRouting(requests: Spent[] = []): void {
    for (const { tokens, dollars } of requests)
      this.spend({ tokens, dollars: dollars ?? (this.limits.dollars === undefined ? null : 0) });
  }

  /** Takes a new plan's limits, except those that were set for this run. */
  replaceDefaults(old: Limits, fresh: Limits): void {
    const own = Object.entries(this.limits).filter(([name, limit]) => old[name as keyof Limits] !== limit);
    this.limits = { ...fresh, ...Object.fromEntries(own) };
  }

  /** What is left of each limit that the run has. */
  remaining(): Partial<Limits> {
    const { limits, usage } = this;
    const used = {
      turns: this.turns.count,
      tokens: totalTokens(usage),
      dollars: usage.dollars ?? 0,
      toolCalls: usage.toolCalls,
      time: this.elapsed,
    };
    return Object.fromEntries(
      (Object.keys(limits) as (keyof Limits)[]).map((name) => [name, (limits[name] ?? 0) - used[name]]),
    );
  }

  /** The limits that leave no room for another model call. */
  reached(): (keyof Limits)[] {
    return Object.entries(this.remaining()).flatMap(([name, left]) => (left > 0 ? [] : [name as keyof Limits]));
  }

  load({ limits, usage, elapsed }: RunState): void {
    this.limits = limits;
    this.usage = usage;
    this.elapsedBefore = elapsed;
  }

  save(): Partial<RunState>[] {
    return [{ limits: { ...this.limits, ...this.inbox.limits }, usage: this.usage, elapsed: this.elapsed }];
  }

  fork(): Partial<RunState>[] {
    return [{ limits: this.limits, usage: noUsage(), elapsed: 0 }];
  }
}
