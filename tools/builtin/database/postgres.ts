import type Pg from 'pg';
import { messageOf } from '../../../contracts/rules/text';
import { loadPeer } from '../../../util/load-peer';
import { redactor } from '../../../util/redact';
import { ToolError } from '../../tool-error';
import {
  type Cell,
  type ColumnKind,
  type Engine,
  quoteName,
  RESULT_BYTES,
  START_UP,
  tooLarge,
  tooSlow,
} from './engine';
import { PLAIN_NUMBER } from './samples';

const TABLES = `SELECT nspname, relname, pg_table_is_visible(c.oid) FROM pg_class c
  JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname NOT IN ('pg_catalog', 'information_schema')`;

const COLUMNS = `SELECT attname, format_type(atttypid, atttypmod), base.typname,
    EXISTS (SELECT FROM pg_index WHERE indrelid = attrelid AND indisprimary AND attnum = ANY (indkey))
  FROM pg_attribute JOIN pg_type own ON own.oid = atttypid
  JOIN pg_type base ON base.oid = COALESCE(NULLIF(own.typbasetype, 0), own.oid)
  WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped AND has_column_privilege(attrelid, attnum, 'SELECT')
  ORDER BY attnum`;

// The last statement ends a query whose client has gone, on the servers that can notice (version 14 and later).
const begin = (timeoutMs: number): string => `BEGIN READ ONLY; SET LOCAL statement_timeout = ${timeoutMs};
  SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL bytea_output = 'hex';
  SELECT set_config(name, '250', true) FROM pg_settings
    WHERE name = 'client_connection_check_interval' AND version() LIKE '%linux%'`;

const KINDS: [RegExp, ColumnKind][] = [
  [/^(text|varchar|bpchar|name)$/, 'text'],
  [/^(int[248]|float[48]|numeric)$/, 'number'],
  [/^bool$/, 'boolean'],
  [/^(date|timestamp|timestamptz)$/, 'time'],
  [/^jsonb?$/, 'json'],
];

// A parameter left untyped takes the type of its column, such as a uuid or an enum, and so can use its index.
const CASTS = { text: '::text', number: '::numeric', boolean: '::boolean', time: '::timestamptz', json: '', other: '' };

// One text that cannot be cast would fail the whole query, and only version 16 and later can test a cast.
const LEAP_YEAR = '[0-9]{2}(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00';
const MONTH_DAY = '(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31';
const CLOCK = '(?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.][0-9]{1,9})?)?';
const ZONE = '[Zz]|[+-](?:0[0-9]|1[0-4]):[0-5][0-9]';
const TIMESTAMP = `^((?!0000)(?:[0-9]{4}-(?:${MONTH_DAY})|(?:${LEAP_YEAR})-02-29)(?:[T ]${CLOCK} ?(?:${ZONE})?)?) *$`;

/** Bad data, SQL, names or login, or a view that writes. Lost connections and overload are not among them. */
const LASTING_FAILURE = /^(0A|22|25|28|3D|3F|42|54|P0)/;

export function postgres(address: string): Engine {
  const { url, password } = readUrl(address);
  const pg = loadPeer<typeof Pg>('pg', 'databaseSearchTool on PostgreSQL');

  // A connection for each query: none goes stale, and closing it is how a query is cancelled.
  async function query(text: string, values: string[], { timeoutMs, signal } = START_UP): Promise<Cell[][]> {
    signal?.throwIfAborted();
    const client = new pg.Client({
      connectionString: url.href,
      application_name: 'perdure',
      connectionTimeoutMillis: 10_000,
      types: { getTypeParser: () => String },
    });
    // Otherwise pg would send PGPASSWORD or one from ~/.pgpass.
    Object.assign(client, {
      password: () => password || Promise.reject(new Error('the server wants a password, and the url has none')),
    });
    client.on('error', () => {});
    const hangUp = (): void => void client.connection.stream.destroy();
    signal?.addEventListener('abort', hangUp);
    let bytes = 0;
    try {
      await client.connect();
      client.connection.stream.on('data', (chunk: Buffer) => {
        bytes += chunk.length;
        if (bytes > RESULT_BYTES) hangUp();
      });
      await client.query(begin(timeoutMs));
      return (await client.query<Cell[]>({ text, values, rowMode: 'array' })).rows;
    } catch (error) {
      signal?.throwIfAborted();
      const { code = '' } = error as { code?: string };
      if (bytes > RESULT_BYTES) throw tooLarge();
      if (code === '57014') throw tooSlow(timeoutMs);
      const message = `PostgreSQL: ${redactor([password])(messageOf(error))}`;
      throw LASTING_FAILURE.test(code) ? new ToolError(message) : new Error(message);
    } finally {
      signal?.removeEventListener('abort', hangUp);
      void client.end();
    }
  }

  return {
    query,
    tables: async () =>
      (await query(TABLES, [])).map(([schema, name, visible]) => ({
        schema: String(schema),
        name: String(name),
        visible: visible === 't',
      })),
    columns: async ({ schema, name }) =>
      (await query(COLUMNS, [`${quoteName(schema)}.${quoteName(name)}`])).map(([column, type, base, isKey]) => ({
        name: String(column),
        type: String(type),
        kind: KINDS.find(([names]) => names.test(String(base)))?.[1] ?? 'other',
        // Widened directly, a real that reads 0.1 would not equal 0.1.
        sql: quoteName(String(column)) + (base === 'float4' ? '::text::float8' : ''),
        isKey: isKey === 't',
      })),
    placeholder: (position, value, kind) =>
      `$${position}${kind === 'number' && /^-?\d{1,18}$/.test(value) ? '::bigint' : CASTS[kind]}`,
    instant: (sql) => sql,
    day: (sql) => `CAST(${sql} AS date)`,
    readTime: (sql) => `CAST(substring(${sql} FROM '${TIMESTAMP}') AS timestamptz)`,
    readNumber: (sql) => `CAST(substring(${sql} FROM '${PLAIN_NUMBER}') AS numeric)`,
    storedText: ({ kind, sql }) => (kind === 'text' ? sql : undefined),
    bytewise: (sql) => `${sql} COLLATE "C"`,
    like: (sql, pattern, bind) => `${sql} ILIKE ${bind(pattern, 'text')}`,
  };
}

/** Leaves nothing about where to connect, or as whom, to pg's defaults and variables. */
function readUrl(address: string): { url: URL; password: string } {
  try {
    const url = new URL(address);
    const { searchParams: query } = url;
    if (!query.has('port')) query.set('port', url.port || '5432');
    if ((url.hostname || query.get('host')) && (url.username || query.get('user')) && url.pathname.length > 1)
      return { url, password: query.get('password') ?? decodeURIComponent(url.password) };
  } catch {
    // The error would quote the password.
  }
  throw new Error(
    'databaseSearchTool: write url as postgres://USER:PASSWORD@HOST:PORT/DATABASE, with special characters percent-encoded.',
  );
}
