import { clip, messageOf, nearestFirst } from '../../contracts/rules/text';
import type { ToolSummary } from '../../contracts/wire/plan';
import type { Router } from './router';

/** A query on which a router is measured. */
export interface EvalQuery {
  query: string;
  /** The tools that the query needs. */
  gold: string[];
}

/** What `evaluateRouter` gives. */
export interface RouterEvaluation {
  queries: number;
  /** For each k, rising: the share of a query's gold tools among its first k, averaged over queries. From 0 to 1. */
  recall: { k: number; recall: number }[];
  /** The queries that lack a gold tool even at the largest k. */
  misses: (EvalQuery & { missed: string[]; ranked: string[] })[];
}

/** Measures a router on labelled queries. It asks once a query, one at a time, for the largest of `ks`. */
export async function evaluateRouter(
  router: Router,
  tools: readonly ToolSummary[],
  queries: readonly EvalQuery[],
  ks: readonly number[] = [1, 5, 10],
): Promise<RouterEvaluation> {
  if (!ks.length || !ks.every((k) => Number.isInteger(k) && k > 0))
    throw new Error(`Each k must be a whole number of at least 1, such as [5, 10]. Found [${ks.join(', ')}].`);
  if (!queries.length) throw new Error('There are no queries to evaluate. Add at least one.');
  const label = (i: number): string => `Query ${i + 1} (${JSON.stringify(clip(queries[i]?.query ?? '', 60))})`;
  // Before the first ranking, which may cost money.
  const names = new Set(tools.map(({ name }) => name));
  for (const [i, { gold }] of queries.entries()) checkGold(gold, names, label(i));

  const totals = [...new Set(ks)].sort((a, b) => a - b).map((k) => ({ k, sum: 0 }));
  const most = Math.max(...ks);
  const misses: RouterEvaluation['misses'] = [];
  for (const [i, { query, gold }] of queries.entries()) {
    const ranked = await router.rank(query, tools, most).catch((cause: unknown) => {
      throw new Error(`${label(i)}: the router failed: ${messageOf(cause)}`, { cause });
    });
    const wanted = [...new Set(gold)];
    const missedAt = (k: number): string[] => wanted.filter((name) => !ranked.slice(0, k).includes(name));
    for (const total of totals) total.sum += 1 - missedAt(total.k).length / wanted.length;
    if (missedAt(most).length) misses.push({ query, gold, missed: missedAt(most), ranked });
  }
  const recall = totals.map(({ k, sum }) => ({ k, recall: sum / queries.length }));
  return { queries: queries.length, recall, misses };
}

export function checkGold(gold: readonly string[], names: ReadonlySet<string>, where: string): void {
  if (!gold.length) throw new Error(`${where}: gold is empty. Name at least one tool.`);
  const unknown = gold.find((name) => !names.has(name));
  if (unknown === undefined) return;
  const nearest = nearestFirst(unknown, [...names]).slice(0, 3);
  const hint = nearest.length ? `The nearest names are ${nearest.join(', ')}.` : 'The catalog is empty.';
  throw new Error(`${where}: the gold tool ${JSON.stringify(unknown)} is not in the catalog. ${hint}`);
}
