/**
 * The constant of reciprocal rank fusion (Cormack, Clarke and Büttcher, 2009). At their 60, an item in 50th place of
 * both rankings beats one that only one ranking has, in first place. A small one lets each ranking's best through.
 */
const DAMPING = 2;

/**
 * Merges rankings, each best first, by reciprocal rank. It needs no scores, whose scales differ between methods.
 * Items are compared by identity, and a tie goes to the earlier ranking.
 */
export function fuse<Item>(rankings: readonly (readonly Item[])[]): Item[] {
  const scores = new Map<Item, number>();
  for (const ranking of rankings) {
    for (const [rank, item] of [...new Set(ranking)].entries()) {
      scores.set(item, (scores.get(item) ?? 0) + 1 / (DAMPING + rank + 1));
    }
  }
  return [...scores].sort(([, a], [, b]) => b - a).map(([item]) => item);
}
