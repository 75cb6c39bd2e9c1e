import type { JsonObject } from '../../../contracts/rules/json';
import { nearestFirst } from '../../../contracts/rules/text';
import { type ClauseScope, compileClause } from './compile-clause';
import { type Column, type Engine, findNamed, type QueryLimits, quoteName } from './engine';
import { readOrder, writeOrder } from './order';
import { readCell } from './read-cell';
import { SAMPLE_CHARS, SAMPLE_ROWS, type Sample, toSample } from './samples';
import { Writer } from './terms';

export interface Search {
  clause: string;
  order?: string;
  limit: number;
  offset?: number;
  /** Whether to count all the rows that match. */
  count?: boolean;
}

export interface Table extends ClauseScope {
  search(search: Search, limits: QueryLimits): Promise<{ results: JsonObject[]; total?: number; note?: string }>;
}

/** Finds a table and its columns. With `allowed`, the other columns can be neither read nor filtered on. */
export async function openTable(engine: Engine, wanted: string, allowed: string[] | undefined): Promise<Table> {
  const spellings = (await engine.tables()).flatMap((table) => [
    ...(table.visible ? [{ table, name: table.name }] : []),
    { table, name: `${table.schema}.${table.name}` },
  ]);
  const unquoted = wanted.replace(/"((?:[^"]|"")*)"/g, (_, name: string) => name.replaceAll('""', '"'));
  const { table } = find(unquoted, spellings, 'table');
  const all = await engine.columns(table);
  if (!all.length) throw new Error(`databaseSearchTool: this user may not read ${wanted}. Grant it SELECT.`);
  const columns = allowed ? [...new Set(allowed.map((name) => find(name, all, `column of ${wanted}`)))] : all;

  const from = `${quoteName(table.schema)}.${quoteName(table.name)}`;
  const selected = columns.map(({ name }) => `${from}.${quoteName(name)}`).join(', ');
  const scope = { table: table.name, columns, dialect: engine };
  const keys = all.filter(({ isKey }) => isKey);

  function writeSearch({ clause, order = '', limit, offset = 0 }: Search, write: Writer) {
    const matching = `FROM ${from} WHERE ${compileClause(clause, scope, write)}`;
    const count = { sql: `SELECT count(*) ${matching}`, values: [...write.values] };
    const sorting = writeOrder(readOrder(order, columns), write);
    // Ties are broken, so that a limit keeps the same rows each time and pages do not overlap.
    const sortable = columns.filter(({ kind }) => kind !== 'json' && kind !== 'other');
    const tieBreakers = keys.length || !sorting.length ? keys : sortable;
    const terms = [...sorting, ...tieBreakers.map(({ sql }) => sql)];
    const page = `LIMIT ${write.bind(String(limit), 'number')} OFFSET ${write.bind(String(offset), 'number')}`;
    const sql = `SELECT ${selected} ${matching} ${terms.length ? `ORDER BY ${terms.join(', ')}` : ''} ${page}`;
    return { count, rows: { sql, values: write.values } };
  }

  async function sample(wanted: Column[], limits: QueryLimits): Promise<Map<Column, Sample>> {
    if (!wanted.length) return new Map();
    const texts = wanted.map((column) => `substr(${engine.storedText(column)}, 1, ${SAMPLE_CHARS})`);
    const rows = await engine.query(`SELECT ${texts.join(', ')} FROM ${from} LIMIT ${SAMPLE_ROWS}`, [], limits);
    return new Map(wanted.map((column, i) => [column, toSample(rows.map((row) => row[i] ?? null))]));
  }

  return {
    ...scope,
    async search(search, limits) {
      const draft = new Writer(engine);
      writeSearch(search, draft);
      const write = new Writer(engine, await sample([...draft.toSample], limits));
      const queries = writeSearch(search, write);
      const [rows, counted] = await Promise.all([
        engine.query(queries.rows.sql, queries.rows.values, limits),
        search.count ? engine.query(queries.count.sql, queries.count.values, limits) : undefined,
      ]);
      return {
        results: rows.map((row) =>
          Object.fromEntries(columns.map(({ name, kind }, i) => [name, readCell(row[i] ?? null, kind)])),
        ),
        ...(counted && { total: Number(counted[0]?.[0]) }),
        ...(write.notes.size > 0 && { note: [...write.notes].join(' ') }),
      };
    },
  };
}

function find<Item extends { name: string }>(wanted: string, items: Item[], what: string): Item {
  const found = findNamed(wanted, items);
  if (found) return found;
  const names = items.map(({ name }) => name);
  const nearest = nearestFirst(wanted, names).slice(0, 5).join(', ');
  throw new Error(
    `databaseSearchTool: ${wanted} is no ${what}. ${nearest ? `Nearest: ${nearest}.` : 'There are none.'}`,
  );
}
