import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Database from 'libsql';
import { databaseSearchTool } from '../../tools/builtin';
import { call, open } from './call';

const folder = mkdtempSync(join(tmpdir(), 'perdure-import-'));
afterAll(() => rmSync(folder, { recursive: true }));

// `.import` inserts each cell as text, and an empty one as ''. The column's declared type decides what becomes of it.
test.each(['TEXT', 'REAL', 'INTEGER', ''])('an import into a column of type "%s" compares by value', async (type) => {
  const path = join(folder, `${type || 'none'}.db`);
  new Database(path).exec(`CREATE TABLE t (Name TEXT, Price ${type});
    INSERT INTO t VALUES ('a', '9'), ('b', ''), ('c', '250'), ('d', '10'), ('e', '99.5')`);
  const { tool } = await open(databaseSearchTool({ url: `file:${path}`, table: 't' }));
  const names = async (args: object) => (await call(tool, args)).results.map(({ Name }) => Name).join('');
  expect(await names({ query: 'Price < 100' })).toBe('ade');
  expect(await names({ query: 'Price > 100' })).toBe('c');
  expect(await names({ query: 'Price = 10' })).toBe('d');
  expect(await names({ query: `trim(Price) < '100'` })).toBe('ade');
  expect(await names({ query: 'true', order_by: 'Price DESC' })).toBe('cedab');
});

test('amounts that are compared by their characters come with a note', async () => {
  const path = join(folder, 'amounts.db');
  new Database(path).exec(`CREATE TABLE t (Price TEXT); INSERT INTO t VALUES ('5'), ('1,300'), ('$30')`);
  const { tool } = await open(databaseSearchTool({ url: `file:${path}`, table: 't' }));
  for (const query of ['Price = 1300', `Price > '$10'`])
    expect((await call(tool, { query })).note).toContain('"1,300", so it was compared by its characters');
  expect(await call(tool, { query: `Price = '$30'` })).toEqual({ results: [{ Price: '$30' }] });
});
