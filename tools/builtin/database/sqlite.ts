import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { loadPeer } from '../../../util/load-peer';
import { type ColumnKind, type Engine, quoteName, START_UP } from './engine';
import { querySqlite } from './sqlite-process';

const KINDS: [RegExp, ColumnKind][] = [
  [/^bool/i, 'boolean'],
  [/^(date|timestamp)/i, 'time'],
  [/^json/i, 'json'],
  [/char|clob|text/i, 'text'],
  [/int(?!erval)|real|floa|doub|numeric|decimal/i, 'number'],
];

export function sqlite(url: string): Engine {
  const path = url.startsWith('file:///') ? fileURLToPath(url) : resolve(url.replace(/^file:(\/\/)?/, ''));
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw new Error(`databaseSearchTool: there is no SQLite file at ${path}. Check url.`);
  loadPeer('libsql', 'databaseSearchTool on SQLite');
  // libsql ignores its own `readonly` option.
  const uri = `${pathToFileURL(path).href}?mode=ro`;
  const query: Engine['query'] = (sql, values, limits = START_UP) => querySqlite({ uri, sql, values }, limits);

  return {
    query,
    tables: async () =>
      (await query(`SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')`, [])).map(([name]) => ({
        schema: 'main',
        name: String(name),
        visible: true,
      })),
    columns: async (table) =>
      (await query('SELECT name, type, pk FROM pragma_table_xinfo(?1) WHERE hidden != 1', [table.name])).map(
        ([name, type, pk]) => ({
          name: String(name),
          type: String(type).toLowerCase() || 'any',
          kind: KINDS.find(([names]) => names.test(String(type)))?.[1] ?? 'other',
          // Qualified, because SQLite reads a lone quoted name as a string once its column is dropped.
          sql: `${quoteName(table.name)}.${quoteName(String(name))}`,
          isKey: pk !== 0,
        }),
      ),
    placeholder(position, _value, kind) {
      if (kind === 'boolean') return `(?${position} = 'true')`;
      // Arithmetic reads text as SQLite reads a literal: exactly, if it is a whole number that fits 64 bits.
      return kind === 'number' ? `(?${position} + 0)` : `?${position}`;
    },
    instant: (sql) => `julianday(${inSeconds(sql)}, 'auto')`,
    day: (sql) => `date(${inSeconds(sql)}, 'auto')`,
    // Alone, SQLite would also read 'now', a bare number or time, and 30 February.
    readTime: (sql) => `iif(date(substr(${sql}, 1, 10), '+0 days') = substr(${sql}, 1, 10), ${sql}, NULL)`,
    // Against a cast, text is converted only if all of it is a number. A cast alone reads '12,50' as 12.
    readNumber: (sql) =>
      `(SELECT iif(CAST(n AS NUMERIC) = n, iif(typeof(n) = 'text', n + 0.0, n), NULL) FROM (SELECT ${sql} AS n))`,
    // Any column can hold text, as an import's empty cells do in a column of numbers.
    storedText: ({ kind, sql, isKey }) =>
      kind === 'number' && isKey ? undefined : `iif(typeof(${sql}) = 'text', ${sql}, NULL)`,
    bytewise: (sql) => `${sql} COLLATE BINARY`,
    like: (sql, pattern, bind) => `${sql} GLOB ${bind(toGlob(pattern), 'text')}`,
  };
}

/** JavaScript programs store milliseconds, which SQLite would take for seconds after the year 9999 and read as null. */
function inSeconds(sql: string): string {
  return `(SELECT iif(typeof(t) IN ('integer', 'real') AND t > 253402300799, t / 1000.0, t) FROM (SELECT ${sql} AS t))`;
}

/** SQLite's LIKE ignores the case of ASCII letters only, so each letter becomes a class of its cases. */
function toGlob(pattern: string): string {
  return pattern.replace(/(\\?)(.)/gsu, (_, escaped: string, char: string) => {
    if (!escaped && char === '%') return '*';
    if (!escaped && char === '_') return '?';
    const cases = new Set([char, char.toLowerCase(), char.toUpperCase()].filter((one) => [...one].length === 1));
    return cases.size > 1 || '*?['.includes(char) ? `[${[...cases].join('')}]` : char;
  });
}
