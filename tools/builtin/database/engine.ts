import { formatBytes } from '../../../contracts/rules/sizes';
import { ToolError } from '../../tool-error';

/** Types as far as both engines agree on them. `other` is left to the engine. */
export type ColumnKind = 'text' | 'number' | 'boolean' | 'time' | 'json' | 'other';

export interface Column {
  name: string;
  /** As the table declares it. */
  type: string;
  kind: ColumnKind;
  /** How a condition refers to it. */
  sql: string;
  isKey: boolean;
}

export interface TableName {
  schema: string;
  name: string;
  /** Whether the name alone finds it. */
  visible: boolean;
}

/** Adds a value to the query and returns the placeholder that stands for it. */
export type Bind = (value: string, kind: ColumnKind) => string;

/** The SQL in which the engines differ, each chosen so that they give the same rows. */
export interface Dialect {
  placeholder(position: number, value: string, kind: ColumnKind): string;
  /** A date or timestamp in a form that compares by time. */
  instant(sql: string): string;
  day(sql: string): string;
  /** Text as a timestamp, or null unless it is an ISO 8601 date that exists. */
  readTime(sql: string): string;
  /** A number, or text that is a plain number, as a number. Anything else is null. */
  readNumber(sql: string): string;
  /** A column's value where it is stored as text, else null. Nothing, if the column cannot hold text. */
  storedText(column: Column): string | undefined;
  /** Text in a form that orders by code point. */
  bytewise(sql: string): string;
  /** Ignores case. In `pattern`, a backslash escapes the next character. */
  like(sql: string, pattern: string, bind: Bind): string;
}

/** Binary data is hex text. SQLite gives numbers as numbers where that is exact; PostgreSQL gives only text. */
export type Cell = string | number | null;

export interface QueryLimits {
  timeoutMs: number;
  signal?: AbortSignal;
}

/** For reading the schema, which a short limit on searches must not fail. */
export const START_UP: QueryLimits = { timeoutMs: 30_000 };

export interface Engine extends Dialect {
  tables(): Promise<TableName[]>;
  columns(table: TableName): Promise<Column[]>;
  /** Read-only and under the time limit. A failure that would happen again is a terminal `ToolError`. */
  query(sql: string, values: string[], limits?: QueryLimits): Promise<Cell[][]>;
}

export const RESULT_BYTES: number = 32 * 2 ** 20;

export const tooLarge = (): ToolError =>
  new ToolError(`The matching rows hold more than ${formatBytes(RESULT_BYTES)}. Lower the limit.`);

export const tooSlow = (ms: number): ToolError =>
  new ToolError(`The search was stopped after ${ms / 1000} seconds. Try a narrower condition, such as = on a key.`);

export const quoteName = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** The item called `wanted`, or else the only one that differs from it just in case. */
export function findNamed<Item extends { name: string }>(wanted: string, items: Item[]): Item | undefined {
  const alike = items.filter(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  return alike.length === 1 ? alike[0] : alike.find(({ name }) => name === wanted);
}
