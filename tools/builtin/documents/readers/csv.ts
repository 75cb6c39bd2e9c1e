import { messageOf } from '../../../../contracts/rules/text';
import { loadPeer } from '../../../../util/load-peer';
import { splitSections } from '../chunk';
import { decode, type FileContent, tidy } from './reader';
import { toMarkdownTable } from './table';

/** On a tie the comma loses, since it is also the decimal mark of the files that use the others. */
const DELIMITERS = ['\t', ';', '|', ','];
const SAMPLE_ROWS = 50;

/** Reads values parted by commas, semicolons, tabs or bars as one table. Each stays as it was written. */
export function readCsv(bytes: Buffer): FileContent {
  const { parse } = loadPeer<typeof import('csv-parse/sync')>('csv-parse/sync', 'Indexing CSV', 'csv-parse');
  const whole = decode(bytes).replace(/\r*\n|\r/g, '\n');
  // Excel takes the delimiter from a first line like this.
  const [directive = '', declared] = /^"?sep=(.)"?\n/i.exec(whole) ?? [];
  const text = whole.slice(directive.length);
  const options = { relax_column_count: true, relax_quotes: true };
  const rows = (delimiter: string, to?: number): string[][] =>
    parse(text, { ...options, delimiter, to, skip_empty_lines: !!to, trim: delimiter !== '\t' });

  /** How many rows share one width above 1. Quotes may not pair up under a wrong delimiter. */
  function evenRows(delimiter: string): number {
    try {
      const widths = rows(delimiter, SAMPLE_ROWS).map((row) => row.length);
      return Math.max(0, ...widths.map((width) => widths.filter((other) => other === width && width > 1).length));
    } catch {
      return text.includes(delimiter) ? 0.5 : 0;
    }
  }

  const scores = DELIMITERS.map(evenRows);
  let grid: string[][];
  try {
    grid = rows(declared ?? (DELIMITERS[scores.indexOf(Math.max(...scores))] as string));
  } catch (error) {
    throw new Error(`It cannot be read as CSV (${messageOf(error)}). Close each quote, and double one inside a value.`);
  }
  return { passages: splitSections(tidy(toMarkdownTable(grid))) };
}
