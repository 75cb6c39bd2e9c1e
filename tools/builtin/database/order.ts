import { findColumn } from './compile-clause';
import type { Column } from './engine';
import { columnTerm, type Writer } from './terms';
import { ClauseError, keyword, type Token, TokenReader } from './tokens';

export interface SortKey {
  column: Column;
  descending: boolean;
}

/** Reads an order such as `total DESC, name`, or throws a `ClauseError`. */
export function readOrder(order: string, columns: Column[]): SortKey[] {
  const text = order.replace(/^\s*ORDER\s+BY\s/i, '');
  if (!text.trim()) return [];
  const parts: Token[][] = [[]];
  for (const token of new TokenReader(text).all) {
    if (keyword(token) === ',') parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts.map((tokens) => {
    const direction = tokens.length > 1 && /^(ASC|DESC)$/.exec(keyword(tokens.at(-1) as Token))?.[0];
    const [name, extra] = direction ? tokens.slice(0, -1) : tokens;
    if (!name || extra || !['word', 'name'].includes(name.type))
      throw new ClauseError(
        'Give only columns, each with ASC or DESC, as in: total DESC, "Last Name". A name with spaces needs double quotes.',
      );
    const column = findColumn(name, columns);
    if (column.kind === 'json') throw new ClauseError(`The column ${column.name} holds JSON, which has no order.`);
    return { column, descending: direction === 'DESC' };
  });
}

/** The terms of an ORDER BY. Rows with no value come last in either direction. */
export function writeOrder(keys: SortKey[], write: Writer): string[] {
  return keys.map(
    ({ column, descending }) => `${write.sortable(columnTerm(column))} ${descending ? 'DESC' : 'ASC'} NULLS LAST`,
  );
}
