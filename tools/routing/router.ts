import type { ToolSummary } from '../../contracts/plan';

/** Picks the tools of a large catalog that fit a task. */
export interface Router {
  /** The names of at most `k` of `tools`, best first. */
  rank(query: string, tools: readonly ToolSummary[], k: number): Promise<string[]>;
}
