// A PDF holds pieces of text at positions, painted in any order. Rows are read across, and columns of prose downwards.

import { splitAtGutter } from './pdf-columns';
import { areAligned, byOrder, type Fragment, isWordy, onOneLine, overlap, toLines, wraps } from './pdf-fragment';

/** A page's text, with a tab between the cells of a row. */
export function readInOrder(fragments: Fragment[]): string {
  const parts = splitAtGutter(fragments);
  return (parts ? parts.map(readInOrder) : readBands(toBands(fragments))).filter(Boolean).join('\n');
}

/** A row with fewer cells than the fullest row above it keeps its empty ones, so that each value stays in its column. */
function readBands(bands: Fragment[][][]): string[] {
  let columns: Fragment[] = [];
  return bands.map((cells) => {
    const heads = cells.map((cell) => cell[0] as Fragment).sort((a, b) => a.left - b.left);
    const places = heads.map((head) => placeAmong(columns, head));
    const fits = places.every((place, i) => place > (places[i - 1] ?? -1));
    if (heads.length < 2 || heads.length >= columns.length || !fits) {
      const text = readBand(cells);
      // Pieces that only a space parts are no cells.
      columns = text.split('\t').length === heads.length ? heads : [];
      return text;
    }
    const row: string[] = [];
    for (const cell of cells) row[placeAmong(columns, cell[0] as Fragment)] = readCell(cell);
    return row.join('\t');
  });
}

/** The one column that a cell lies under, or -1. Figures are often set to the right of a heading that is set left. */
function placeAmong(columns: Fragment[], cell: Fragment): number {
  const under = columns.filter((column) => overlap(column, cell));
  if (under.length) return under.length === 1 ? columns.indexOf(under[0] as Fragment) : -1;
  const reaches = (column: Fragment): number => Math.max(column.left - cell.right, cell.left - column.right);
  const before = columns.findLastIndex(({ right }) => right <= cell.left);
  const [left, right] = [columns[before], columns[before + 1]];
  // Nearer to the next heading, it may belong to either.
  return left && (!right || reaches(left) < reaches(right)) ? before : -1;
}

/** Lines that were painted one under another, as a paragraph or a wrapped cell is. So is a table's column. */
function toStacks(fragments: Fragment[]): Fragment[][] {
  const stacks: Fragment[][] = [];
  for (const next of fragments.toSorted(byOrder)) {
    const last = stacks.at(-1)?.at(-1);
    const drop = last ? (next.y - last.y) / next.size : 0;
    if (last && drop > 0.5 && drop < 1.6 && overlap(last, next)) stacks.at(-1)?.push(next);
    else stacks.push([next]);
  }
  return stacks;
}

/** Cuts a stack into cells. A line stays with the one above it unless it has a row of its own to join. */
function toCells(stack: Fragment[], beside: (fragment: Fragment) => Fragment[]): Fragment[][] {
  const isColumn = stack.filter((line) => beside(line).length).length > 0.8 * stack.length;
  // Short entries beside every line make it a column of a table, however its own lines begin.
  if (stack.length > 2 && stack.every((line) => beside(line).some((neighbour) => !isWordy(neighbour))))
    return stack.map((line) => [line]);
  const hasFigure = (line: Fragment): boolean => beside(line).some(({ text }) => !/\p{L}/u.test(text));
  function staysWith(above: Fragment, line: Fragment): boolean {
    if (beside(above).some((neighbour) => overlap(neighbour, line))) return false;
    if (beside(above).length && !areAligned(above, line)) return false;
    if (!beside(line).length) return !isColumn || wraps(above, line);
    if (hasFigure(line) && beside(above).length && (hasFigure(above) || above === stack[0])) return false;
    return wraps(above, line) && (!isColumn || above.text.split(' ').length > 2);
  }
  const cells: Fragment[][] = [];
  for (const [i, line] of stack.entries()) {
    if (i > 0 && staysWith(stack[i - 1] as Fragment, line)) cells.at(-1)?.push(line);
    else cells.push([line]);
  }
  return cells;
}

/** Groups the page into bands from top to bottom. A band is a paragraph, or the cells of one row. */
function toBands(fragments: Fragment[]): Fragment[][][] {
  const lineOf = new Map(toLines(fragments).flatMap((line) => line.map((fragment) => [fragment, line] as const)));
  const beside = (fragment: Fragment): Fragment[] => (lineOf.get(fragment) ?? []).filter((one) => one !== fragment);
  const cells = toStacks(fragments).flatMap((stack) => toCells(stack, beside));
  const bands: Fragment[][][] = [];
  let lowest: Fragment | undefined;
  for (const cell of cells.sort((a, b) => (a[0] as Fragment).y - (b[0] as Fragment).y)) {
    const [first, last] = [cell[0] as Fragment, cell.at(-1) as Fragment];
    if (lowest && (first.y <= lowest.y || onOneLine(first, lowest))) bands.at(-1)?.push(cell);
    else bands.push([cell]);
    if (!lowest || last.y > lowest.y) lowest = last;
  }
  return bands;
}

/** A hyphen keeps its line end, by which the index finds the whole word. */
const readCell = (cell: Fragment[]): string =>
  cell
    .map((line) => line.text)
    .join('\n')
    .replace(/(?<!-)\n/g, ' ');

function readBand(cells: Fragment[][]): string {
  const first = (cell: Fragment[]): Fragment => cell[0] as Fragment;
  const [only] = cells;
  if (only && cells.length === 1) return only.map(({ text }) => text).join('\n');
  // Cells above one another, beside a tall one: only the painting tells how they belong together.
  const across = cells.toSorted((a, b) => first(a).left - first(b).left);
  const heads = across.map(first);
  const isStacked = heads
    .slice(1)
    .some((head, i) => overlap(head, heads[i] as Fragment) && !onOneLine(head, heads[i] as Fragment));
  let text = '';
  let before: Fragment | undefined;
  for (const cell of isStacked ? cells.toSorted((a, b) => byOrder(first(a), first(b))) : across) {
    if (before) text += separator(before, first(cell), isStacked);
    text += readCell(cell);
    before = first(cell);
  }
  return text;
}

function separator(before: Fragment, next: Fragment, isStacked: boolean): string {
  if (!onOneLine(before, next)) return isStacked ? '\n' : '\t';
  const gap = (next.left - before.right) / next.size;
  return Math.abs(gap) < 0.1 ? '' : gap < 0.8 ? ' ' : '\t';
}
