import { clip } from '../../../contracts/rules/text';
import { MAX_CHARS, splitText } from './split-text';

/** Leaves room for the blank line after a table, so that the next cut falls there and not among its rows. */
const MAX_TABLE_CHARS = MAX_CHARS - 2;
const MAX_KEY_CHARS = 150;

/** Cuts the lines of a section into chunks. Each chunk that holds rows of a Markdown table holds its header too. */
export function splitAroundTables(lines: readonly string[], isCode: readonly boolean[]): string[] {
  const whole = lines.join('\n');
  if (whole.length <= MAX_CHARS) return splitText(whole);
  const chunks: string[] = [];
  const isRow = (i: number): boolean => !isCode[i] && !!lines[i]?.includes('|');
  let uncut: string[] = [];
  for (let i = 0; i < lines.length; ) {
    if (!isRow(i) || !isRow(i + 1) || !isRow(i + 2) || !isDelimiter(lines[i + 1] as string)) {
      uncut.push(lines[i++] as string);
      continue;
    }
    const start = i;
    while (isRow(i)) i++;
    for (const chunk of splitText(uncut.join('\n'))) chunks.push(chunk);
    // The text before a table often says what it is, so the first rows join it where they fit.
    const lead = uncut.some((line) => line.trim()) ? chunks.pop() : '';
    for (const chunk of splitTable(lead ?? '', lines.slice(start, i))) chunks.push(chunk);
    uncut = [chunks.pop() ?? '', ...(lines[i]?.trim() ? [''] : [])];
  }
  return chunks.concat(splitText(uncut.join('\n')));
}

const cellsOf = (row: string): string[] =>
  row
    // A table can stand in a block quote.
    .replace(/^[\s>]+/, '')
    .trim()
    .replace(/^\||(?<!\\)\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim());

const isDelimiter = (line: string): boolean => cellsOf(line).every((cell) => /^:?-+:?$/.test(cell));

function* splitTable(lead: string, lines: string[]): Generator<string> {
  // Padding that aligns the columns would take the room of rows.
  const [names = '', delimiter = '', ...rows] = lines.map((line) => line.trim().replace(/ {2,}/g, ' '));
  const header = `${names}\n${delimiter.replace(/-{4,}/g, '---')}`;
  const labels = cellsOf(names);
  let chunk = lead;
  let hasHeader = false;
  for (const row of rows) {
    const fits = header.length + 1 + row.length <= MAX_TABLE_CHARS;
    for (const piece of fits ? [`${header}\n${row}`] : labelCells(labels, cellsOf(row))) {
      const longer: string = fits && hasHeader ? `${chunk}\n${row}` : `${chunk}\n\n${piece}`.trimStart();
      if (chunk && longer.length > MAX_TABLE_CHARS) yield chunk;
      chunk = longer.length > MAX_TABLE_CHARS ? piece : longer;
      hasHeader = fits;
    }
  }
  yield chunk;
}

/** A row that is too wide to share a chunk with its header, as `column: value` lines. Each piece has the first one. */
function labelCells(labels: string[], cells: string[]): string[] {
  const room = MAX_TABLE_CHARS - 3 * MAX_KEY_CHARS;
  const [key = '', ...lines] = cells.flatMap((cell, i) =>
    splitText(cell, room).map((part) => `${clip(labels[i] || `Column ${i + 1}`, MAX_KEY_CHARS)}: ${part}`),
  );
  const pieces = [key];
  for (const line of lines) {
    const longer = `${pieces.at(-1)}\n${line}`;
    if (longer.length <= MAX_TABLE_CHARS) pieces[pieces.length - 1] = longer;
    else pieces.push(`${clip(key, MAX_KEY_CHARS)}\n${line}`);
  }
  return pieces;
}
