import type { RunInfo } from '../client';
import { totalTokens } from '../contracts/wire/run';
import { count } from '../util/count';
import { formatDollars } from './format';
import type { ServerFlags } from './options';
import { note, printTable, report } from './output';

interface LabelTotal {
  /** `null` for the runs that lack the label. */
  value: string | null;
  runs: number;
  tokens: number;
  toolCalls: number;
  /** Of the runs whose cost is known. */
  dollars: number;
  /** Runs with no price, or from before usage was listed. */
  unpriced: number;
}

/** Prints what runs have cost, for each value of a label. It reads only the listing, so it needs no worker. */
export function printCostByLabel(flags: ServerFlags, name: string, runs: RunInfo[]): void {
  const totals = new Map<string | null, LabelTotal>();
  // A run's usage includes its sub-agents'.
  for (const { labels = {}, usage } of runs.filter(({ root }) => !root)) {
    const value = Object.hasOwn(labels, name) ? (labels[name] ?? null) : null;
    const total = totals.get(value) ?? { value, runs: 0, tokens: 0, toolCalls: 0, dollars: 0, unpriced: 0 };
    totals.set(value, total);
    total.runs++;
    total.tokens += usage ? totalTokens(usage) : 0;
    total.toolCalls += usage?.toolCalls ?? 0;
    total.dollars = +(total.dollars + (usage?.dollars ?? 0)).toFixed(12);
    if (typeof usage?.dollars !== 'number') total.unpriced++;
  }
  const rows = [...totals.values()].sort((a, b) => b.dollars - a.dollars || b.tokens - a.tokens);
  report(flags, { label: name, totals: rows }, () => {
    if (!rows.length) return note('No runs.');
    printTable(
      [name.toUpperCase(), 'RUNS', 'TOKENS', 'TOOL CALLS', 'COST'],
      rows.map(({ value, runs, tokens, toolCalls, dollars, unpriced }) => [
        value ?? '(none)',
        runs,
        tokens,
        toolCalls,
        `${formatDollars(dollars)}${unpriced ? `, and ${count(unpriced, 'run')} of unknown cost` : ''}`,
      ]),
    );
  });
}
