import type { Spent } from '../../contracts/wire/activities';
import type { ToolSummary } from '../../contracts/wire/plan';

/** Picks the tools of a large catalog that fit a task. */
export interface Router {
  /** The names of at most `k` of `tools`, best first. What it tells `onSpent` counts toward the run's usage. */
  rank(query: string, tools: readonly ToolSummary[], k: number, onSpent?: (spent: Spent) => void): Promise<string[]>;
}
