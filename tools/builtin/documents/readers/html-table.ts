import type { DomNode } from 'html-to-text';
import { deleted } from './marks';
import { type Grid, refuseManyCells, toMarkdownTable } from './table';

type TableRow = { cells: DomNode[]; inHead: boolean };

const LAYOUT_CONTENT = /^(?:table|h[12]|pre)$/;
const MAX_COLSPAN = 1000;

const isStruck = (node: DomNode | undefined): boolean => /line-through/.test(node?.attribs?.style);

const holdsLayout = ({ children = [] }: DomNode): boolean =>
  children.some((child) => LAYOUT_CONTENT.test(child.name ?? '') || holdsLayout(child));

/**
 * A table's captions and rows, without the rows if it has content outside its cells. HTML lets end tags be left out, and the parser
 * then nests a cell in the one before it, so only the order of the tags counts.
 */
function partsOf(table: DomNode): { rows?: TableRow[]; captions: DomNode[] } {
  const rows: TableRow[] = [];
  const captions: DomNode[] = [];
  let inHead = false;
  function contentOf(parent: DomNode): DomNode[] {
    return parent.children.flatMap((node) => {
      const { name = '' } = node;
      if (!node.children || name === 'table') return node;
      if (/^t(?:head|body|foot)$/.test(name)) inHead = name === 'thead';
      if (name === 'tr' || (/^t[dh]$/.test(name) && !rows.length)) rows.push({ cells: [], inHead });
      if (/^t(?:head|body|foot|r)$/.test(name)) return contentOf(node);
      const copy = { ...node };
      const isCell = /^t[dh]$/.test(name);
      if (isCell) rows.at(-1)?.cells.push(copy);
      copy.children = contentOf(node);
      if (name === 'caption') captions.push(copy);
      return isCell || /^(?:caption|colgroup|col)$/.test(name) ? [] : copy;
    });
  }
  const hasStrays = contentOf(table).some(({ type, data }) => type === 'tag' || (type === 'text' && data?.trim()));
  return { rows: hasStrays ? undefined : rows, captions };
}

/** A table of data as Markdown, with its header as one row. Nothing for a table that lays out a page. */
export function readHtmlTable(table: DomNode, textOf: (node: DomNode) => string): string | undefined {
  const { rows, captions } = partsOf(table);
  if (!rows || table.attribs?.role === 'presentation') return undefined;
  const cells = rows.map((row) => row.cells);
  // Some editors write a header's cells as headings.
  const isLayout = cells.some((row, i) => row.some(holdsLayout) && (i > 0 || rows.length < 3));
  if (isLayout || cells.every((row) => row.length < 2)) return undefined;

  const firstOfBody = rows.findIndex(({ cells, inHead }) => !inHead && cells.some(({ name }) => name === 'td'));
  const headerRows = Math.max(0, firstOfBody);
  const grid: Grid = rows.map(() => []);
  let count = 0;
  for (const [top, row] of cells.entries()) {
    let left = 0;
    for (const cell of row) {
      while (grid[top]?.[left] !== undefined) left++;
      const text = isStruck(cell) || isStruck(cell.parent) ? deleted(textOf(cell)) : textOf(cell);
      const span = (name: string): number => Math.max(1, Number.parseInt(cell.attribs?.[name], 10) || 1);
      const width = Math.min(span('colspan'), MAX_COLSPAN);
      const covered = grid.slice(top, top + span('rowspan'));
      count += width * covered.length;
      refuseManyCells(count);
      // A cell is repeated in each row that it spans. Outside the header, the table's writer fills its columns.
      for (const line of covered) for (let i = 0; i < width; i++) line[left + i] = i && top >= headerRows ? null : text;
      left += width;
    }
  }
  const header = grid.splice(0, headerRows);
  const width = header.reduce((widest, row) => Math.max(widest, row.length), 0);
  const names = Array.from({ length: width }, (_, i) => [...new Set(header.map((row) => row[i]))].join(' '));
  return [...captions.map(textOf), toMarkdownTable([names, ...grid])].join('\n');
}
