import { byOrder, type Fragment, isWordy, toLines, wraps } from './pdf-fragment';

const MAX_GUTTERS_TRIED = 12;
/** Fewer lines that were painted together are more likely a table's row of wrapped cells. */
const MIN_BLOCK_LINES = 5;

/** What lies above the longest pair of prose columns, the left one, the right one, and what lies below. */
export function splitAtGutter(fragments: Fragment[]): Fragment[][] | undefined {
  const lines = toLines(fragments);
  const starts = new Map<number, number>();
  for (const { left } of fragments) starts.set(Math.floor(left) - 1, (starts.get(Math.floor(left) - 1) ?? 0) + 1);
  let best: { start: number; end: number; sides: Fragment[][] } | undefined;
  for (const [gutter] of [...starts].sort((a, b) => b[1] - a[1]).slice(0, MAX_GUTTERS_TRIED)) {
    for (let start = 0, end = 0; end <= lines.length; end++) {
      if (lines[end]?.every(({ left, right }) => left >= gutter || right <= gutter + 1)) continue;
      for (const [from, to] of [[start, end] as const, ...paintedBlocks(lines, start, end)]) {
        if (to - from <= (best ? best.end - best.start : 1)) continue;
        const sides = toColumns(lines.slice(from, to), gutter);
        if (sides) best = { start: from, end: to, sides };
      }
      start = end + 1;
    }
  }
  return best && [lines.slice(0, best.start).flat(), ...best.sides, lines.slice(best.end).flat()];
}

/** The stretches of lines that were each finished before the next was begun, as columns are before a table under them. */
function paintedBlocks(lines: Fragment[][], start: number, end: number): (readonly [number, number])[] {
  const turns = lines.slice(start, end).map((line) => line.map(({ order }) => order));
  const earliestFrom = turns.map((line) => Math.min(...line));
  for (let i = turns.length - 2; i >= 0; i--) earliestFrom[i] = Math.min(...earliestFrom.slice(i, i + 2));
  const blocks: [number, number][] = [];
  let first = 0;
  let latest = 0;
  for (const [i, line] of turns.entries()) {
    latest = Math.max(latest, ...line);
    if (latest > (earliestFrom[i + 1] ?? latest)) continue;
    if (i + 1 - first >= MIN_BLOCK_LINES) blocks.push([start + first, start + i + 1]);
    first = i + 1;
  }
  return blocks;
}

/** The two sides of a gutter, if they are columns of prose. */
function toColumns(lines: Fragment[][], gutter: number): Fragment[][] | undefined {
  const run = lines.flat();
  const sides = [run.filter(({ left }) => left < gutter), run.filter(({ left }) => left >= gutter)];
  const areColumns = sides.every(isProse) && arePaintedApart(run, gutter, lines.length) && !areRows(lines, gutter);
  return areColumns ? sides : undefined;
}

/** Under two short headings, each line has a partner across the gutter and begins anew, as questions and answers do. */
function areRows(lines: Fragment[][], gutter: number): boolean {
  const [header = [], ...rows] = lines.filter((line) => line.some(({ left }) => left >= gutter));
  const isRow = (line: Fragment[]): boolean =>
    line.some(({ left }) => left < gutter) && line.every(({ text }) => /^[\p{Lu}\p{Sc}\d]/u.test(text));
  return rows.length > 1 && !header.some(isWordy) && [header, ...rows].every(isRow);
}

/** A table's column has short lines, or space between them. */
function isProse(side: Fragment[]): boolean {
  const painted = side.toSorted(byOrder);
  const pairs = painted.slice(1).map((below, i) => [painted[i] as Fragment, below] as const);
  if (pairs.filter(([above, below]) => isWordy(above) && above.y < below.y && wraps(above, below)).length >= 2)
    return true;
  const close = pairs.filter(([above, below]) => below.y - above.y <= 1.75 * below.size);
  return side.filter(isWordy).length > 0.6 * side.length && close.length * 2 >= pairs.length;
}

/** Painting that crosses the gutter on most lines is that of a table's rows. */
function arePaintedApart(run: Fragment[], gutter: number, lines: number): boolean {
  const isLeft = run.toSorted(byOrder).map(({ left }) => left < gutter);
  return isLeft.filter((side, i) => i > 0 && side !== isLeft[i - 1]).length <= Math.max(1, Math.min(3, lines / 4));
}
