/** Tables, in SQL that both engines accept. */
export const CUSTOMERS = `
  CREATE TABLE "Customers" (
    id integer PRIMARY KEY, name text, country varchar(2), signup_date date, "lastSeen" timestamp, active boolean,
    spend numeric(10, 2), rating real, account bigint, "Plan Name" text, "order" integer, größe integer, extra json);
  INSERT INTO "Customers" VALUES
    (3, 'Émile O''Brien', 'FR', '2025-01-01', '2025-01-01T00:00:00', false, 0, 4.5, 1, '50%_off*', 0, 3, NULL),
    (1, 'Ada Lovelace', 'US', '2025-03-01', '2025-03-01 09:30:00', true, 1200.5, 0.1, 9007199254740993, 'pro', 2, 1, '{"a": [1]}'),
    (2, 'bob', 'US', '2024-06-15', '2025-03-01T18:00:00', true, 99.99, 3, 9007199254740992, 'a\\b', 1, 2, '{"b": 2}'),
    (4, 'New York', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
  CREATE TABLE visits (id integer PRIMARY KEY, day text);
  INSERT INTO visits VALUES (1, '2024-02-29'), (2, '2024-03-01T01:30:00.5+02:00'), (3, '2999-12-31 10:00'),
    (4, '2023-02-29'), (5, '2024-04-31'), (6, 'now'), (7, ''), (8, NULL), (9, '12345'), (10, '2024-01-01 25:00');
  CREATE TABLE imported (id integer PRIMARY KEY, price text, qty text, zip text, cost text, due text);
  INSERT INTO imported VALUES (1, '9', '2', '02134', '$1,200', '03/01/2025'), (2, '20.50', '10', '2134', '5', '01/02/2026'),
    (3, '100.00', '300', '10001', '7', ''), (4, '', '', '', '', ''), (5, ' -3 ', '1', NULL, '12,50', NULL);
  CREATE VIEW many AS WITH RECURSIVE counter(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < 150)
    SELECT n, n % 2 AS parity FROM counter`;

/** Clauses on a table whose numbers are text, as an import of CSV makes them. */
export const IMPORTED_MATCHES: [string, number[]][] = [
  ['price < 100', [1, 2, 5]],
  [`price < '100'`, [1, 2, 5]],
  ['10 <= price', [2, 3]],
  ['price BETWEEN 5 AND 50', [1, 2]],
  ['price = 100 OR price IN (20.5)', [2, 3]],
  ['price > qty', [1, 2]],
  ['price / qty = 4.5 OR abs(price) = 3', [1, 5]],
  ['zip = 02134', [1]],
  [`zip = '2134'`, [2]],
];

export const FIRST_CUSTOMER = {
  id: 1,
  name: 'Ada Lovelace',
  country: 'US',
  signup_date: '2025-03-01',
  lastSeen: '2025-03-01T09:30:00',
  active: true,
  spend: 1200.5,
  rating: 0.1,
  account: '9007199254740993',
  'Plan Name': 'pro',
  order: 2,
  größe: 1,
  extra: { a: [1] },
};

/** Clauses, and the ids that they match. */
export const MATCHES: [string, number[]][] = [
  [`country = 'US' AND signup_date > '2025-01-01'`, [1]],
  [`WHERE 1=1`, [1, 2, 3, 4]],
  [`id = 3 OR country = 'US' AND NOT spend < 100`, [1, 3]],
  [`(id = 3 OR country == 'US') and not (spend >= 1e2)`, [2, 3]],
  [`country NOT IN ('FR', 'DE') OR country IS NULL`, [1, 2, 4]],
  [`spend BETWEEN 0 AND 99.99 AND id NOT BETWEEN -1 AND '2'`, [3]],
  [`name LIKE 'ADA%' OR name ILIKE 'émile o''b_ien'`, [1, 3]],
  [`name NOT LIKE '%E%'`, [2]],
  [`"Plan Name" LIKE '%\\%\\_%*'`, [3]],
  [`"Plan Name" LIKE '%!%%' ESCAPE '!' OR "Plan Name" LIKE 'a\\b' ESCAPE '!'`, [2, 3]],
  [`name LIKE '*' OR name LIKE '[a-z]%' OR name LIKE 'b?b'`, []],
  [`name > 'Z'`, [2, 3]],
  [`active AND active = 1 AND active = 'true' AND active IS TRUE`, [1, 2]],
  [`active = false OR active IS NULL`, [3, 4]],
  [`lastseen > '2025-03-01 12:00'`, [2]],
  [`"lastSeen" = '2025-03-01T11:30:00+02:00' OR lastSeen = signup_date`, [1, 3]],
  [`date(lastSeen) = DATE '2025-03-01' AND signup_date < CURRENT_DATE`, [1, 2]],
  [`signup_date LIKE '2025-%' AND signup_date IN ('2025-01-01')`, [3]],
  [`account = 9007199254740993`, [1]],
  [`account < 99999999999999999999 AND rating = 0.1`, [1]],
  [`order-1 = 0 OR größe * 2 + 1 = 7`, [2, 3]],
  [`id / order >= 2 OR id / 2.0 = 0.5`, [1, 2]],
  [`customers.id % 2 = 0 AND upper(trim(name)) = 'BOB' AND length(name) = abs(-id) + 1`, [2]],
  [`extra LIKE '%"b"%' OR id LIKE '4'`, [2, 4]],
  [`name = 'x''; DROP TABLE customers; --' OR name = '$1 ?'`, []],
  [`${'NOT ('.repeat(6)}id = 1${')'.repeat(6)}`, [1]],
  [`${'(id = 9 OR true AND '.repeat(12)}id = 1${')'.repeat(12)}`, [1]],
];
