import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Database from 'libsql';
import { databaseSearchTool } from '../../tools/builtin';
import { postgres } from '../../tools/builtin/database/postgres';
import { sqlite } from '../../tools/builtin/database/sqlite';
import type { Tool } from '../../tools/tool';
import { describeWithPostgres, type Postgres, startPostgres } from '../support/postgres';
import { until } from '../support/until';
import { call, childrenOf, open, processes, startOwner } from './call';
import { CUSTOMERS, FIRST_CUSTOMER, IMPORTED_MATCHES, MATCHES } from './customers';

const ENDLESS = `CREATE VIEW endless AS
  WITH RECURSIVE counter(n) AS (SELECT 1 UNION ALL SELECT 1 FROM counter) SELECT n FROM counter`;

function behavesAlike(url: () => string, schema: string, connect: typeof sqlite, busy: () => Promise<number>) {
  const search = async (table: string, options = {}) =>
    (await open(databaseSearchTool({ url: url(), table, ...options }))).tool;
  let customers: Tool;
  beforeAll(async () => {
    customers = await search('customers');
  });

  test.each(MATCHES)('%s', async (query, ids) => {
    expect((await call(customers, { query })).results.map(({ id }) => id)).toEqual(ids);
  });

  test.each([
    ['day < CURRENT_DATE', [1, 2]],
    ['CURRENT_TIMESTAMP < day', [3]],
    [`day BETWEEN DATE '2024-02-29' AND '2024-02-29 23:00'`, [1]],
    [`date(day) = '2024-02-29'`, [1, 2]],
    [`day > '2024-03-01'`, [3]],
    [`day BETWEEN '2024-02-29 23:00' AND '2024-03-01'`, [2]],
    ['date(day) IS NULL', [4, 5, 6, 7, 8, 9, 10]],
  ])('reads dates that are kept as text: %s', async (query, ids) => {
    expect((await call(await search('visits'), { query })).results.map(({ id }) => id)).toEqual(ids);
  });

  test.each(IMPORTED_MATCHES)('reads numbers that are kept as text: %s', async (query, ids) => {
    const { results, note } = await call(await search('imported'), { query });
    expect([results.map(({ id }) => id), note]).toEqual([ids, undefined]);
  });

  test.each([
    [{ query: 'cost < 100' }, [2, 3], /cost holds text such as "\$1,200", which is not a plain number/],
    [{ query: 'true', order_by: 'cost DESC', limit: 2 }, [3, 2], /cost holds text such as "\$1,200"/],
    [{ query: `due > '2025-01-01'` }, [], /due holds text such as "03\/01\/2025", which is not a date/],
    [{ query: 'id < 3', order_by: 'due' }, [2, 1], /sorted by its characters/],
  ])('says what it could not read for %j', async (args, ids, expected) => {
    const { results, note } = await call(await search('imported'), args);
    expect([results.map(({ id }) => id), note]).toEqual([ids, expect.stringMatching(expected)]);
  });

  test.each([
    ['customers', 'spend DESC', [1, 2, 3, 4]],
    ['customers', 'ORDER BY SPEND asc', [3, 2, 1, 4]],
    ['customers', 'country DESC, "lastSeen" DESC', [2, 1, 3, 4]],
    ['customers', 'name', [1, 4, 2, 3]],
    ['customers', 'active DESC, order', [2, 1, 3, 4]],
    ['imported', 'price DESC', [3, 2, 1, 5, 4]],
  ])('sorts %s by %s', async (table, order_by, ids) => {
    const { results } = await call(await search(table), { query: 'true', order_by });
    expect(results.map(({ id }) => id)).toEqual(ids);
  });

  test('counts every match, and pages past the hundredth row of a view with ties and no key', async () => {
    const tool = await search('many');
    const page = (offset: number) =>
      call(tool, { query: 'n > 10', order_by: 'parity', limit: 100, offset, count: true });
    const pages = [await page(0), await page(100), await page(200)];
    expect(pages.map(({ results, total }) => [results.length, total])).toEqual([
      [100, 140],
      [40, 140],
      [0, 140],
    ]);
    expect(new Set(pages.flatMap(({ results }) => results.map(({ n }) => n))).size).toBe(140);
  });

  test('gives each type as JSON, in key order up to the limit', async () => {
    expect(await call(customers, { query: 'true', limit: 1 })).toEqual({ results: [FIRST_CUSTOMER] });
  });

  test('lists the real columns, with an example that runs', async () => {
    expect(customers.description).toMatch(/Columns: id \(integer\), name \(text\), .* "Plan Name" \(text\)/);
    const example = JSON.parse(customers.description.split('Example: ')[1]);
    expect(await call(customers, example)).toEqual({ results: [] });
  });

  test('finds a table by its schema, and hides the columns that are not listed', async () => {
    const tool = await search(`${schema}."Customers"`, { columns: ['NAME'] });
    expect(await call(tool, { query: `name LIKE 'ada%'` })).toEqual({ results: [{ name: 'Ada Lovelace' }] });
    await expect(call(tool, { query: 'spend > 0' })).rejects.toThrow('There is no column spend');
    await expect(call(tool, { query: 'true', order_by: 'spend' })).rejects.toThrow('There is no column spend');
    expect(tool.description).not.toContain('spend');
  });

  test('names the nearest table or column for a wrong setting', async () => {
    await expect(search('custmers')).rejects.toThrow(/custmers is no table. Nearest: customers/i);
    await expect(search('customers', { columns: ['contry'] })).rejects.toThrow('Nearest: country');
  });

  test('cannot write, even past the parser', async () => {
    await expect(connect(url()).query('DELETE FROM "Customers" RETURNING id', [])).rejects.toThrow(/read-?only/);
  });

  test('stops a slow query for good', async () => {
    const failure = await call(await search('endless', { queryTimeout: '500ms' }), { query: 'n = 2' }).catch((e) => e);
    expect(failure).toMatchObject({ retryable: false, message: expect.stringContaining('stopped after 0.5 seconds') });
  });

  test('stays responsive during a query, and cancels it', async () => {
    const tool = await search('endless', { queryTimeout: '100s' });
    const cancel = new AbortController();
    const searching = call(tool, { query: 'n = 2' }, { signal: cancel.signal });
    await until(busy);
    cancel.abort(new Error('cancelled'));
    await expect(searching).rejects.toThrow('cancelled');
    await until(async () => !(await busy()));
  });

  test('refuses rows that are too large', async () => {
    await expect(call(await search('huge'), { query: 'true' })).rejects.toThrow('more than 32 MiB');
  });
}

describe('SQLite', () => {
  const folder = mkdtempSync(join(tmpdir(), 'perdure-sqlite #%-'));
  const url = `file:${join(folder, 'shop.db')}`;
  const sql = (text: string) => {
    const database = new Database(join(folder, 'shop.db'));
    database.exec(text);
    database.close();
  };
  beforeAll(() =>
    sql(
      `PRAGMA journal_mode = WAL; ${CUSTOMERS}; ${ENDLESS}; CREATE VIEW huge AS SELECT hex(zeroblob(17000000)) AS cell`,
    ),
  );
  afterAll(() => rmSync(folder, { recursive: true }));

  behavesAlike(
    () => url,
    'main',
    sqlite,
    async () => childrenOf(process.pid, 'worker_threads').length,
  );

  test('reads loosely typed tables', async () => {
    sql(`CREATE TABLE loose (day TEXT, at DATETIME, flag INTEGER, anything, data BLOB);
      INSERT INTO loose VALUES ('2025-03-01', 1740787200, 1, 5, x'00ff'), ('2024-03-01', 0, 0, 'five', NULL)`);
    const { tool } = await open(databaseSearchTool({ url, table: 'loose' }));
    const first = { day: '2025-03-01', at: 1740787200, flag: 1, anything: 5, data: '\\x00ff' };
    for (const query of [
      `day > '2025-01-01'`,
      `day > DATE '2025-01-01'`,
      `at = '2025-03-01'`,
      'flag = true',
      'anything = 5',
    ])
      expect(await call(tool, { query })).toEqual({ results: [first] });
  });

  test('a missing or damaged file is an error, and none is created', async () => {
    const path = join(folder, 'other.db');
    const source = databaseSearchTool({ url: `file:${path}`, table: 'customers' });
    await expect(open(source)).rejects.toThrow(`no SQLite file at ${path}`);
    expect(existsSync(path)).toBe(false);
    writeFileSync(path, 'not a database, though long enough to be read as one');
    await expect(open(source)).rejects.toThrow('not a database');
  });

  test('reads times that are kept as seconds or milliseconds', async () => {
    sql(`CREATE TABLE stamps (id integer PRIMARY KEY, at datetime);
      INSERT INTO stamps VALUES (1, 1740000000), (2, 1740000000000), (3, 1700000000000)`);
    const { tool } = await open(databaseSearchTool({ url, table: 'stamps' }));
    const { results } = await call(tool, { query: `at > '2025-01-01' AND date(at) = '2025-02-19'` });
    expect(results.map(({ id }) => id)).toEqual([1, 2]);
  });

  test('a query ends with the process that asked for it', async () => {
    const owner = startOwner(`
      const { tools: [tool] } = await tools.databaseSearchTool({ url: ${JSON.stringify(url)}, table: 'endless', queryTimeout: '1m' }).open({});
      await tool.run({ query: 'n = 2', limit: 1 }, {});`);
    const busy = () => childrenOf(owner.pid, 'worker_threads').find(({ cpu }) => cpu >= 1)?.pid;
    await until(busy);
    const query = busy();
    owner.kill('SIGKILL');
    await until(() => !processes().some(({ pid }) => pid === query));
  });
});

describeWithPostgres('search_database on PostgreSQL', () => {
  let server: Postgres;
  beforeAll(async () => {
    server = await startPostgres();
    await server.sql(`${CUSTOMERS}; CREATE VIEW huge AS SELECT repeat('x', 34000000) AS cell;
      CREATE VIEW endless AS SELECT 2 AS n FROM pg_sleep(1000); ALTER ROLE tester SET TimeZone = 'Asia/Tokyo'`);
  });
  afterAll(() => server?.stop());
  const sleeping = async () => (await server.sql(`SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'`)).length;

  behavesAlike(() => server.url, 'public', postgres, sleeping);

  test('reads its own types, in a schema off the search path', async () => {
    const id = '123e4567-e89b-12d3-a456-426614174000';
    await server.sql(`CREATE SCHEMA "Sales"; CREATE TYPE mood AS ENUM ('ok', 'bad');
      CREATE TABLE "Sales".odd (id uuid, mood mood, at timestamptz, exact numeric, data bytea);
      INSERT INTO "Sales".odd VALUES ('${id}', 'ok', '2025-01-01 12:00+02', 0.12345678901234567890, '\\x00ff')`);
    const { tool } = await open(databaseSearchTool({ url: server.url, table: 'Sales.odd' }));
    expect(
      await call(tool, { query: `id = '${id}' AND mood IN ('ok') AND mood LIKE 'O%' AND at = '2025-01-01 10:00'` }),
    ).toEqual({
      results: [{ id, mood: 'ok', at: '2025-01-01T10:00:00Z', exact: '0.12345678901234567890', data: '\\x00ff' }],
    });
    await expect(call(tool, { query: `id = 'x'` })).rejects.toMatchObject({ name: 'ToolError', retryable: false });
  });

  test('a lost connection is left to be retried', async () => {
    const { tool } = await open(databaseSearchTool({ url: server.url, table: 'endless' }));
    const failure = call(tool, { query: 'n = 2' }).catch((error) => error);
    await until(sleeping);
    await server.sql(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'`);
    expect(await failure).toMatchObject({ name: 'Error', message: expect.stringContaining('terminat') });
  });

  test('never shows the password, nor takes one from the environment', async () => {
    const failure = (url: string) => open(databaseSearchTool({ url, table: 'customers' })).catch((error) => error);
    const withPassword = (password: string) => server.url.replace(/tester:[^@]*/, `tester:${password}`);
    for (const url of [withPassword('hunter2'), withPassword('hunter2/#'), withPassword('hunter2%')]) {
      const { message, cause } = await failure(url);
      expect(message).toMatch(/authentication failed|percent-encoded/);
      expect(`${message} ${cause}`).not.toContain('hunter2');
    }
    // The server quotes the user's name, which here is also the password.
    expect((await failure(withPassword('tester'))).message).toContain('for user "[redacted]"');
    process.env.PGPASSWORD = server.password;
    const { message } = await failure(withPassword(''));
    delete process.env.PGPASSWORD;
    expect(message).toContain('the url has none');
  });
});
