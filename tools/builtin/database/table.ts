import type { JsonObject } from '../../../contracts/json';
import { nearestFirst } from '../../../contracts/text';
import { compileClause, type Scope } from './compile-clause';
import { type Engine, findNamed, type Limits, quoteName } from './engine';
import { readCell } from './read-cell';

export interface Table extends Scope {
  search(clause: string, limit: number, limits: Limits): Promise<JsonObject[]>;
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
  const select = `SELECT ${columns.map(({ name }) => `${from}.${quoteName(name)}`).join(', ')} FROM ${from}`;
  // So that a limit keeps the same rows each time.
  const keys = all.filter(({ isKey }) => isKey).map(({ sql }) => sql);
  const order = keys.length ? `ORDER BY ${keys.join(', ')}` : '';
  const scope = { table: table.name, columns, dialect: engine };

  return {
    ...scope,
    async search(clause, limit, limits) {
      const { sql, values } = compileClause(clause, scope);
      const most = engine.placeholder(values.push(String(limit)), String(limit), 'number');
      const rows = await engine.query(`${select} WHERE ${sql} ${order} LIMIT ${most}`, values, limits);
      return rows.map((row) =>
        Object.fromEntries(columns.map(({ name, kind }, i) => [name, readCell(row[i] ?? null, kind)])),
      );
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
