import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import Database from 'libsql';
import { z } from 'zod';
import { compareLock, defineTool, readLock, updateLock } from '../../index';
import { databaseSearchTool } from '../../tools/builtin';
import type { Tool } from '../../tools/tool';
import { open, refusal } from './call';
import { CUSTOMERS } from './customers';

const folder = mkdtempSync(join(tmpdir(), 'perdure-clause-'));
let tool: Tool;

beforeAll(async () => {
  const path = join(folder, 'shop.db');
  new Database(path).exec(CUSTOMERS);
  ({ tool } = await open(databaseSearchTool({ url: `file:${path}`, table: 'customers' })));
});
afterAll(() => rmSync(folder, { recursive: true }));

test.each([
  ['country = US AND signup_date > 2025-01-01', `country = 'US' AND signup_date > '2025-01-01'`],
  ['name = New York OR name = ada@example.com', `name = 'New York' OR name = 'ada@example.com'`],
  ['country IN (US, "FR") AND id IN (1, 2)', `country IN ('US', 'FR') AND id IN (1, 2)`],
  ['country = IN', `country = 'IN'`],
  ['(name LIKE %ada%) AND spend > rating', `(name LIKE '%ada%') AND spend > rating`],
  ['lastSeen BETWEEN 2025-01-01 AND 2025-02-01 10:00', `lastSeen BETWEEN '2025-01-01' AND '2025-02-01 10:00'`],
])('shows %s with its quotes', async (query, quoted) => {
  expect(await refusal(tool, { query })).toContain(`single quotes: ${quoted}`);
});

test('does not advise quotes around a sum of dates', async () => {
  expect(await refusal(tool, { query: 'name > CURRENT_DATE - 30' })).not.toContain('single quotes');
});

test.each([
  [`contry = 'US'`, 'The nearest is country'],
  ['spend > ratng', 'The nearest is rating'],
  [`plan_name = 'pro'`, 'The nearest is "Plan Name"'],
  ['constructor = 1', 'There is no column constructor'],
  ['id IN (SELECT id FROM secrets)', 'Subqueries'],
  ['EXISTS (SELECT 1)', 'Subqueries'],
  ['id = 1 UNION SELECT * FROM secrets', 'Subqueries'],
  ['SELECT * FROM customers', 'Subqueries'],
  ['secrets.id = 1', 'Only the columns of Customers'],
  ['id IN secrets', 'Expected ('],
  ['1=1; DROP TABLE customers', 'no semicolon'],
  ['1=1) OR (1=1', 'found ")" at character 4'],
  ['id = 1 -- and more', 'Comments'],
  ['id = /* 2 */ 1', 'Comments'],
  ['true ORDER BY id LIMIT 1000', 'the limit argument'],
  ['pg_sleep(10) IS NULL', 'The function pg_sleep is not allowed'],
  ['id = $1', 'found "$"'],
  [`name = 'O'Brien'`, 'write a quote twice'],
  [`name = 'open`, 'A quote is not closed'],
  [`signup_date > '2025-01-01'::date`, 'Casts'],
  [`signup_date > '2025-02-30'`, `Expected a date such as '2025-01-31'`],
  [`signup_date > 2025`, 'Expected a date'],
  ['signup_date > CURRENT_DATE - 30', 'Dates cannot be added to or subtracted. Write the date itself'],
  [`signup_date > 30 + '2025-01-01'`, 'Dates cannot be added'],
  [`lastSeen > CURRENT_TIMESTAMP - INTERVAL '1 day'`, 'Dates cannot be added'],
  [`spend > 'lots'`, 'Expected a number'],
  ['name = id', 'Expected text, but found the column id'],
  ['name', 'Expected a condition'],
  ['country = NULL', 'IS NULL'],
  [`extra = '{}'`, 'Search it with LIKE'],
  [`name LIKE 'a\\'`, 'cannot end with'],
  [`name = 'a\0'`, 'NUL'],
  [' ', 'found the end'],
  ['('.repeat(5000), 'nests more than 12'],
  ['NOT '.repeat(2000), 'nests more than 12'],
  ['- '.repeat(2000), 'nests more than 12'],
  [`name = '${'x'.repeat(10_000)}'`, '10000'],
])('refuses clause %#, saying why', async (query, reason) => {
  expect(await refusal(tool, { query })).toContain(reason);
});

test('any run of tokens gets a verdict, never an exception', async () => {
  const pieces =
    `id name active lastSeen extra 'a' '2025-01-01' 2025-01-01 1 .5 ( ) , = < - / . ' " AND OR NOT IN IS NULL
    LIKE ESCAPE BETWEEN true date lower x`.split(/\s+/);
  const clauses = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((tokens) => tokens.join(' '));
  const verdict = async (query: string) => /^(query: |$)/.test(await refusal(tool, { query }));
  await fc.assert(fc.asyncProperty(clauses, verdict), { seed: 1, numRuns: 2000 });
});

test.each([
  ['spnd DESC', 'The nearest is spend'],
  ['Plan Name', 'needs double quotes'],
  ['spend; DROP TABLE customers', 'Give only columns'],
  ['(SELECT 1)', 'Give only columns'],
  ['1', 'Give only columns'],
  ['spend,', 'Give only columns'],
  ['extra', 'has no order'],
])('refuses the order %s', async (order_by, reason) => {
  expect(await refusal(tool, { query: 'true', order_by })).toMatch(new RegExp(`^order_by: .*${reason}`));
});

test("the first release's contract is still met, so its open runs go on", async () => {
  const first = defineTool({
    name: tool.name,
    description: 'Finds rows.',
    input: z.object({
      query: z
        .string()
        .max(10_000)
        .regex(/^[^\0]*$/),
      limit: z.int().min(1).max(100).default(10),
    }),
    output: z.object({ results: z.array(z.record(z.string(), z.unknown())) }),
    run: () => ({ results: [] }),
  });
  const path = join(folder, 'perdure.lock.json');
  await updateLock([{ agent: 'a', tools: [first], retired: [] }], { path });
  const findings = compareLock(await readLock(path), [{ agent: 'a', tools: [tool], retired: [] }]);
  expect(findings.map(({ rule }) => rule)).toEqual(['compatible-change']);
});

test('the limit is from 1 to 100, and 10 by default', async () => {
  expect(await tool.parseInput({ query: 'true' })).toMatchObject({ value: { limit: 10 } });
  for (const limit of [0, 101, 1.5]) expect(await refusal(tool, { query: 'true', limit })).toMatch(/^limit: /);
});

test.each([undefined, 'shop.db', 'mysql://me:hunter2@127.0.0.1/shop'])('refuses the url %s', (url) => {
  expect(() => databaseSearchTool({ url, table: 'customers' })).toThrow(
    /^databaseSearchTool: url must be file:PATH or /,
  );
});
