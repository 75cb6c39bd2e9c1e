import { z } from 'zod';
import { type Duration, toMs } from '../../../contracts/rules/duration';
import { defineTool } from '../../define/define';
import type { ToolSource } from '../../tool';
import { type BuiltinOptions, withOptions } from '../options';
import { checkClause, faultOf } from './check-clause';
import { FUNCTIONS } from './compile-clause';
import { readOrder } from './order';
import { postgres } from './postgres';
import { sqlite } from './sqlite';
import { openTable, type Table } from './table';
import { writeName } from './tokens';

type Args = { query: string; limit: number; order_by?: string; offset?: number; count?: boolean };

export interface DatabaseSearchToolOptions extends BuiltinOptions<Args> {
  /** `file:PATH` for SQLite, relative to the working directory, or `postgres://USER:PASSWORD@HOST:PORT/DATABASE`. */
  url: string;
  /** A table or view, such as `customers` or `sales.customers`. */
  table: string;
  /** The only columns that the model may read or filter on. Default: all. */
  columns?: string[];
  /** Default 10 s. A slower search fails and is not retried. */
  queryTimeout?: Duration;
}

const LONGEST_CLAUSE = 10_000;
const LONGEST_ORDER = 1000;
const MAX_OFFSET = 10_000_000;

/**
 * `search_database`: the rows of one table that match a WHERE clause. It needs the package `libsql` or `pg`.
 *
 * A name with spaces needs double quotes. In `LIKE`, a backslash or the `ESCAPE` character escapes `%` and `_`, and on
 * PostgreSQL the locale decides the case of letters outside ASCII. Dates cannot be added to or subtracted. Timestamps
 * come back in ISO 8601, JSON as JSON, and binary data as `\x` and hex.
 */
export function databaseSearchTool(settings: DatabaseSearchToolOptions): ToolSource {
  const { url, table: tableName, columns, queryTimeout = '10s', ...options } = settings;
  const connect = /^file:./.test(url) ? sqlite : /^postgres(ql)?:\/\//.test(url) ? postgres : undefined;
  if (!connect) throw new Error('databaseSearchTool: url must be file:PATH or postgres://USER:PASSWORD@HOST/DATABASE.');
  if (!tableName) throw new Error('databaseSearchTool: table must name the table or view to search.');
  if (columns && !(Array.isArray(columns) && columns.length))
    throw new Error('databaseSearchTool: columns must list at least one column. Leave it out to allow all.');
  const timeoutMs = toMs(queryTimeout, 'databaseSearchTool: queryTimeout');
  // A search can take two queries in a row: a sample of some columns, then the rows.
  const identity = (description: string) =>
    withOptions({ name: 'search_database', description, effect: 'read', timeout: 2 * timeoutMs + 20_000 }, options);
  // Checks the options now. The description needs the table.
  identity('Searches a table.');
  if (timeoutMs < 100 || timeoutMs > 3_600_000)
    throw new Error('databaseSearchTool: queryTimeout must be from 100ms to 1h.');

  return {
    async open() {
      const table = await openTable(connect(url), tableName, columns);
      const tool = defineTool({
        ...identity(describe(table)),
        input: z.object({
          query: checkedSql(LONGEST_CLAUSE, (clause) => checkClause(clause, table)).describe(
            'The condition of a SQL WHERE clause. Write true to match every row.',
          ),
          limit: z.int().min(1).max(100).default(10).describe('The most rows to return.'),
          order_by: checkedSql(LONGEST_ORDER, (order) => faultOf(() => readOrder(order, table.columns)))
            .optional()
            .describe('Columns to sort by, with commas between them. Put DESC after one for its largest first.'),
          offset: z.int().min(0).max(MAX_OFFSET).optional().describe('How many rows to skip, for the next page.'),
          count: z.boolean().optional().describe('Also return total, the number of all rows that match.'),
        }),
        output: z.object({
          results: z.array(z.record(z.string(), z.unknown())),
          total: z.int().optional(),
          note: z.string().optional(),
        }),
        run: ({ query: clause, order_by: order, ...page }, { signal }) =>
          table.search({ clause, order, ...page }, { timeoutMs, signal }),
      });
      return { tools: [tool] };
    },
  };
}

/** Bad SQL is a bad argument: the model corrects it, and no attempt is spent. */
function checkedSql(longest: number, check: (sql: string) => string | undefined): z.ZodString {
  return z
    .string()
    .max(longest, { abort: true })
    .regex(/^[^\0]*$/, { error: 'must not hold a NUL character', abort: true })
    .superRefine((sql, issues) => {
      const message = check(sql);
      if (message) issues.addIssue({ code: 'custom', message });
    });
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
Put text and dates in single quotes. No subqueries or other tables.
When it returns as many rows as the limit, more may match: use offset for the next rows, count for how many, and order_by for the largest or latest.
Example: ${JSON.stringify({ query: examples.slice(0, 3).join(' AND ') || 'true', limit: 5 })}`;
}
