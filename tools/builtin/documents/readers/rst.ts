import { splitSections } from '../chunk';
import { subscript, superscript } from './marks';
import { decode, type FileContent, tidy } from './reader';
import { type Grid, toMarkdownTable } from './table';

const ADORNMENT = /^([!-/:-@[-`{-~])\1+$/;
const GRID_BORDER = /^ *\+(?:[-=]+\+)+$/;
const SIMPLE_BORDER = /^ *=+(?: +=+)+$/;

/** Some lines as Markdown, and the index of the line after them. */
type Rewritten = { text: string; end: number } | undefined;

/** Reads reStructuredText. Its headings and tables become Markdown's, and other markup stays as it is. */
export function readRst(bytes: Buffer): FileContent {
  const lines = tidy(`${decode(bytes)}\n`).split('\n');
  // A heading's level is the order in which its adornment first appears.
  const styles: string[] = [];
  const markdown: string[] = [];
  for (let i = 0; i < lines.length; ) {
    const line = lines[i] as string;
    const found =
      heading(lines, i, styles) ??
      label(lines, i) ??
      gridTable(lines, i) ??
      simpleTable(lines, i) ??
      listTable(lines, i) ??
      csvTable(lines, i);
    // A comment in a block of code, or a line of tildes, must not pass for Markdown.
    markdown.push(found?.text ?? line.replace(/^ {0,3}(?=#+ )/, '    ').replace(/^( *)(?=~~~|```)/, '$1\\'));
    i = found?.end ?? i + 1;
  }
  const text = markdown
    .join('\n')
    .replace(/(?:\\ )?:(su[pb])(?:er)?(?:script)?:`([^`\n]+)`(?:\\ )?/g, (_, role: string, inner: string) =>
      role === 'sup' ? superscript(inner) : subscript(inner),
    );
  return { passages: splitSections(text) };
}

function heading(lines: string[], start: number, styles: string[]): Rewritten {
  const hasOverline = ADORNMENT.test(lines[start] ?? '');
  const at = hasOverline ? start + 1 : start;
  const [title = '', underline = ''] = lines.slice(at, at + 2);
  const isTitle = title.trim() && !ADORNMENT.test(title) && (hasOverline || !title.startsWith(' '));
  if (!isTitle || !ADORNMENT.test(underline) || underline.length < Math.min(title.length, 4)) return undefined;
  const style = `${hasOverline}${underline[0]}`;
  if (!styles.includes(style)) styles.push(style);
  return { text: `${'#'.repeat(Math.min(styles.indexOf(style) + 1, 6))} ${title.trim()}`, end: at + 2 };
}

/** A label shows nothing, and belongs to the section after it. */
function label(lines: string[], start: number): Rewritten {
  return /^\.\. _[^:]+:$/.test(lines[start] ?? '') ? { text: '', end: start + 1 } : undefined;
}

/** Adds a further line of a row to its cells. */
function extend(row: Grid[number], cells: string[]): void {
  for (const [i, cell] of cells.entries()) row[i] = `${row[i] ?? ''} ${cell}`;
}

function gridTable(lines: string[], start: number): Rewritten {
  if (!GRID_BORDER.test(lines[start] ?? '')) return undefined;
  let end = start;
  while (/^ *[+|]/.test(lines[end] ?? '')) end++;
  const table = lines.slice(start, end);
  const corners = table.filter((line) => GRID_BORDER.test(line)).flatMap((line) => [...line.matchAll(/\+/g)]);
  const edges = [...new Set(corners.map(({ index }) => index))].sort((a, b) => a - b);
  const grid: Grid = [];
  for (const line of table) {
    const row = grid.at(-1) ?? [];
    const cells = line.split(/(?<!\S)\||\|(?!\S)/).slice(1, -1);
    const between = (): string[] => edges.slice(1).map((edge, i) => line.slice((edges[i] as number) + 1, edge));
    // A cell that a border stops short of holds for the next row too.
    if (/\+[-=]{2,}\+/.test(line) || GRID_BORDER.test(line))
      grid.push(between().map((text, i) => (/^[-=]+$/.test(text) ? undefined : row[i] && `${row[i]} ${text}`)));
    // Wide letters shift the edges, so positions are used only where cells are merged.
    else if (cells.length === edges.length - 1) extend(row, cells);
    else {
      let first = 0;
      for (const [i, edge] of edges.slice(1).entries()) {
        if (i > first) row[i] = null;
        if (line[edge] !== '|' && i < edges.length - 2) continue;
        const text = line.slice((edges[first] as number) + 1, line[edge] === '|' ? edge : -1);
        row[first] = `${row[first] ?? ''} ${text}`;
        first = i + 1;
      }
    }
  }
  return { text: toMarkdownTable(grid), end };
}

function simpleTable(lines: string[], start: number): Rewritten {
  const border = lines[start] ?? '';
  if (!SIMPLE_BORDER.test(border)) return undefined;
  const edges = Array.from(border.matchAll(/=+/g), ({ index }) => index);
  const grid: Grid = [];
  let end = start + 1;
  for (; end < lines.length && !(lines[end] === border && !lines[end + 1]); end++) {
    const line = lines[end] as string;
    if (/^[ =-]*$/.test(line)) continue;
    const cells = edges.map((edge, i) => line.slice(i ? edge : 0, edges[i + 1]));
    if (cells[0]?.trim() || !grid.length) grid.push([]);
    extend(grid.at(-1) ?? [], cells);
  }
  return { text: toMarkdownTable(grid), end: end + 1 };
}

function listTable(lines: string[], start: number): Rewritten {
  const [, indent, title] = /^( *)\.\. list-table::(.*)/.exec(lines[start] ?? '') ?? [];
  if (indent === undefined) return undefined;
  const grid: string[][] = [];
  let column: number | undefined;
  let end = start + 1;
  for (; lines[end] === '' || lines[end]?.startsWith(`${indent} `); end++) {
    const line = lines[end] as string;
    const [marker = '', opensRow] = /^ *(\* +)?-(?: |$)/.exec(line) ?? [];
    column ??= opensRow ? marker.indexOf('-') : undefined;
    const opensCell = marker.indexOf('-') === column;
    if (opensCell && opensRow) grid.push([]);
    const row = grid.at(-1);
    row?.push(opensCell ? line.slice(marker.length) : `${row.pop()} ${line}`);
  }
  return grid.length ? { text: `${title?.trim()}\n\n${toMarkdownTable(grid)}\n`, end } : undefined;
}

function csvTable(lines: string[], start: number): Rewritten {
  const [, indent, title] = /^( *)\.\. csv-table::(.*)/.exec(lines[start] ?? '') ?? [];
  if (indent === undefined) return undefined;
  let end = start + 1;
  while (lines[end] === '' || lines[end]?.startsWith(`${indent} `)) end++;
  const block = lines.slice(start + 1, end).join('\n');
  if (/^ *:(?:delim|quote|escape|file|url):/m.test(block)) return undefined;
  const data = block.replace(/^ *:header:|^ *:[\w-]+:(?: .*)?$/gm, '');
  const grid: string[][] = [[]];
  for (const [, quoted, bare = '', after] of data.matchAll(/ *(?:"([^"]*(?:""[^"]*)*)" *|([^,\n]*))(,|\n+|$)/g)) {
    grid.at(-1)?.push(quoted?.replaceAll('""', '"') ?? bare);
    if (after !== ',') grid.push([]);
  }
  return { text: `${title?.trim()}\n\n${toMarkdownTable(grid)}\n`, end };
}
