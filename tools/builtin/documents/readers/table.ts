import { oneLine, refuseLongText } from './reader';

/** A table's cells, by row and column. Either may have gaps. `null` is a cell that is merged into the one on its left. */
export type Grid = (string | null | undefined)[][];

interface TableRow {
  /** A merged cell's text is in each of its columns. */
  cells: string[];
  isMerged: boolean[];
  /** The texts as they were written, each once. */
  texts: string[];
  followsGap: boolean;
}

const MAX_CELLS = 10_000_000;
const MAX_TITLE_ROWS = 10;
const FIGURE = /^\P{L}*\d\P{L}*$/u;
const NO_FIGURE = /^(?:\P{L}*|n\.?\/?a\.?|nan|nil|none|null|tb[acd]|unknown|free|#.*)$/iu;

export function refuseManyCells(cells: number): void {
  if (cells > MAX_CELLS) throw new Error('It has a table over the limit of 10 million cells. Split it.');
}

/** A Markdown table without its empty rows and columns. Titles above the header become text before it. */
export function toMarkdownTable(grid: Grid): string {
  const rows = toRows(grid);
  const starts = [...rows.keys()].filter((i) => i === 0 || startsTable(rows, i));
  return starts.map((start, i) => writeTable(rows.slice(start, starts[i + 1]))).join('\n\n');
}

function toRows(grid: Grid): TableRow[] {
  const used = new Set<number>();
  const filled: [index: number, row: Grid[number]][] = [];
  grid.forEach((row, index) => {
    const cells = Object.entries(row).filter(([, cell]) => cell?.trim());
    for (const [column] of cells) used.add(Number(column));
    if (cells.length) filled.push([index, row]);
  });
  refuseManyCells(filled.length * used.size);
  const columns = [...used].sort((a, b) => a - b);
  let chars = 0;
  return filled.map(([index, row], i) => {
    const own = columns.map((column) => oneLine(row[column] ?? '').replaceAll('|', '\\|'));
    const texts = own.filter(Boolean);
    // A lone text that spans its row is a title, and no value of each column.
    const isMerged = columns.map((column) => row[column] === null && !(texts.length === 1 && own[0]));
    const cells: string[] = [];
    for (const [j, text] of own.entries()) cells.push(isMerged[j] ? (cells.at(-1) ?? '') : text);
    chars += cells.reduce((sum, cell) => sum + cell.length, 0);
    refuseLongText(chars);
    return { cells, isMerged, texts, followsGap: index - 1 !== filled[i - 1]?.[0] };
  });
}

/** A sheet can hold one table under another: after an empty row and perhaps a title, words stand over figures. */
function startsTable(rows: TableRow[], start: number): boolean {
  const first = rows[start] as TableRow;
  if (!first.followsGap) return false;
  const hasTitle = first.texts.length === 1;
  const before = rows[start - 1];
  if (before?.followsGap && before.texts.length === 1) return false;
  const [header, ...body] = rows.slice(start + Number(hasTitle), start + Number(hasTitle) + 3);
  if (!header || header.texts.length < 2 || header.texts.some((text) => NO_FIGURE.test(text))) return false;
  const isOverFigures = (column: number): boolean =>
    body.every(({ cells, followsGap }) => !followsGap && FIGURE.test(cells[column] ?? ''));
  const columns = [...header.cells.keys()].filter(isOverFigures);
  return body.length === 2 && columns.length > 0 && columns.every((i) => /^\D+$/.test(header.cells[i] ?? ''));
}

function writeTable(rows: TableRow[]): string {
  const start = headerIndex(rows);
  let end = start + 1;
  while (end < rows.length - 1 && hasSubheadings(rows[end - 1] as TableRow, rows[end] as TableRow)) end++;
  const above = rows.slice(start, end).map(({ cells }) => cells);
  const header = (above[0] ?? []).map((_, i) => [...new Set(above.map((cells) => cells[i]))].filter(Boolean).join(' '));
  const titles = rows.slice(0, start).map(({ texts }) => `${texts.join(' ')}\n\n`);
  if (end === rows.length) return `${titles.join('')}${header.join(' | ')} |`;
  const lines = [header, header.map(() => '---'), ...rows.slice(end).map(({ cells }) => cells)];
  return titles.join('') + lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** The header is the first row that fills over half as many columns as the fullest row near the top. */
function headerIndex(rows: TableRow[]): number {
  const top = rows.slice(0, MAX_TITLE_ROWS + 1).map(({ cells }) => cells);
  // A header's corner is often empty.
  const widths = top.map((row) => (row.slice(1).every(Boolean) ? row.length : row.filter(Boolean).length));
  return widths.findIndex((width) => width * 2 > Math.max(...widths));
}

/** Whether the row below divides the merged cells of a header, and adds nothing under its other cells. */
function hasSubheadings({ cells, isMerged }: TableRow, below: TableRow): boolean {
  const isGroup = (i: number): boolean => !!(isMerged[i] || isMerged[i + 1]);
  const addsNothing = (cell: string, i: number): boolean => !cell || !cells[i] || cell === cells[i];
  return isMerged.includes(true) && below.cells.every((cell, i) => isGroup(i) || addsNothing(cell, i));
}
