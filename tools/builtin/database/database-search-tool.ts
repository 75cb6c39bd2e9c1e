import { z } from 'zod';
import { type Duration, toMs } from '../../../contracts/duration';
import { defineTool } from '../../define-tool';
import type { ToolSource } from '../../tool';
import { type BuiltinOptions, withOptions } from '../options';
import { checkClause } from './check-clause';
import { FUNCTIONS } from './compile-clause';
import { postgres } from './postgres';
import { sqlite } from './sqlite';
import { openTable, type Table } from './table';
import { writeName } from './tokens';

export interface DatabaseSearchToolOptions extends BuiltinOptions<{ query: string; limit: number }> {
  /** `file:PATH` for SQLite, or `postgres://USER:PASSWORD@HOST:PORT/DATABASE`. */
  url: string;
  /** A table or view, such as `customers` or `sales.customers`. */
  table: string;
  /** The only columns that the model may read or filter on. Default: all. */
  columns?: string[];
  /** Default 10 s. */
  queryTimeout?: Duration;
}

const LONGEST_CLAUSE = 10_000;

/** `search_database`: the rows of one table that match a WHERE clause. It needs the package `libsql` or `pg`. */
export function databaseSearchTool(settings: DatabaseSearchToolOptions): ToolSource {
  const { url, table: tableName, columns, queryTimeout = '10s', ...options } = settings;
  const connect = /^file:./.test(url) ? sqlite : /^postgres(ql)?:\/\//.test(url) ? postgres : undefined;
  if (!connect) throw new Error('databaseSearchTool: url must be file:PATH or postgres://USER:PASSWORD@HOST/DATABASE.');
  if (!tableName) throw new Error('databaseSearchTool: table must name the table or view to search.');
  if (columns && !(Array.isArray(columns) && columns.length))
    throw new Error('databaseSearchTool: columns must list at least one column. Leave it out to allow all.');
  const timeoutMs = toMs(queryTimeout, 'databaseSearchTool: queryTimeout');
  if (timeoutMs < 100 || timeoutMs > 3_600_000)
    throw new Error('databaseSearchTool: queryTimeout must be from 100ms to 1h.');

  return {
    async open() {
      const table = await openTable(connect(url), tableName, columns);
      // A bad clause is a bad argument: the model corrects it, and no attempt is spent.
      const query = z
        .string()
        .max(LONGEST_CLAUSE, { abort: true })
        .regex(/^[^\0]*$/, { error: 'must not hold a NUL character', abort: true })
        .superRefine((clause, issues) => {
          const message = checkClause(clause, table);
          if (message) issues.addIssue({ code: 'custom', message });
        });
      const tool = defineTool({
        ...withOptions(
          { name: 'search_database', description: describe(table), effect: 'read', timeout: timeoutMs + 20_000 },
          options,
        ),
        input: z.object({
          query: query.describe('The condition of a SQL WHERE clause. Write true to match every row.'),
          limit: z.int().min(1).max(100).default(10).describe('The most rows to return.'),
        }),
        output: z.object({ results: z.array(z.record(z.string(), z.unknown())) }),
        run: async ({ query, limit }, { signal }) => ({
          results: await table.search(query, limit, { timeoutMs, signal }),
        }),
      });
      return { tools: [tool] };
    },
  };
}

function describe({ table, columns }: Table): string {
  const samples = { text: `LIKE '%smith%'`, number: '>= 100', time: `> '2025-01-31'`, boolean: '= true' };
  const examples = Object.entries(samples).flatMap(([kind, test]) => {
    const column = columns.find((column) => column.kind === kind);
    return column ? `${writeName(column.name)} ${test}` : [];
  });
  return `Find rows of the table ${table} that match a SQL WHERE clause. It only reads.
Columns: ${columns.map(({ name, type }) => `${writeName(name)} (${type})`).join(', ')}.
Use = != < <= > >=, AND, OR, NOT, IN, BETWEEN, IS NULL, LIKE (which ignores case), + - * / %, CURRENT_DATE and the functions ${[...FUNCTIONS.keys()].join(', ')}.
Put text and dates in single quotes. No subqueries, other tables, ORDER BY or LIMIT.
When it returns as many rows as the limit, more may match.
Example: ${JSON.stringify({ query: examples.slice(0, 3).join(' AND ') || 'true', limit: 5 })}`;
}
