import { z } from 'zod';
import { defineTool } from '../../tools/define/define';
import { lintTools } from '../../tools/lint/lint-tools';
import { readCatalog } from '../../tools/lint/read-catalog';
import { scratchFile } from './scratch';

const tool = (changes) =>
  defineTool({ name: 'get_order', description: 'Shows what was bought.', input: z.object({}), run() {}, ...changes });
const taking = (fields) => ({ input: z.object(fields) });
const found = (tools, options) =>
  lintTools(tools, options).findings.map((f) => `${f.severity} ${f.rule}: ${f.message}`);
const tree = z.object({
  label: z.string(),
  get children() {
    return z.array(tree).max(9);
  },
});

test.each([
  [/warning vague-description/, { description: 'Gets an order.' }],
  [/warning vague-description/, { description: 'A helper tool that handles various things.' }],
  [/is a placeholder/, { description: 'TODO: explain the statuses' }],
  [/No description for rows.sku\./, taking({ rows: z.array(z.object({ sku: z.string() })).max(5) })],
  [/No description for tree.label\./, taking({ tree })],
  [/warning unbounded-input.*pageSize/, taking({ pageSize: z.int().nullable().describe('Rows.') })],
  [/warning unbounded-input.*days/, taking({ days: z.number().describe('At most 30.') })],
  [/info unbounded-input.*ids/, taking({ ids: z.array(z.string()).describe('Orders.') })],
  [/token-cost.*estimated 12\d\d tokens/, { description: 'Shows it. '.repeat(480) }],
  [/warning retried-write.*3 attempts/, { name: 'sendReceipt' }],
  [/warning retried-write/, { name: 'charge_card', effect: 'read', run: (_args, _context) => 0 }],
  [/info retried-write/, { name: 'charge_card', run: (_args, _context) => 0 }],
])('reports %s', (expected, changes) => {
  expect(found([tool(changes)])).toEqual([expect.stringMatching(expected)]);
});

test.each([
  ['a description in Japanese', { description: '注文の詳細を返します' }],
  [
    'bounded and self-evident fields',
    taking({ limit: z.int().max(9).describe('Rows.'), order: z.enum(['up', 'down']) }),
  ],
  ['a number that is no amount', taking({ id: z.int().describe('The order.') })],
  ['a run-once write', { name: 'send_receipt', effect: 'once' }],
  ['a write with one attempt', { name: 'send_receipt', retry: { maximumAttempts: 1 } }],
  ['a verb used as a noun', { name: 'get_refund' }],
])('passes %s', (_, changes) => {
  expect(found([tool(changes)])).toEqual([]);
});

test.each([
  [1, { get_weather: 'Get the current weather for a city.', fetch_weather: 'Fetch current weather in a city.' }],
  [1, { kb: 'Searches company documents.', wiki: 'Searches company documents.' }],
  [0, { get_weather: 'Get weather for a city.', fetch_weather: 'Like get_weather: weather for a city.' }],
  [0, { lamp_on: 'Switches the hall lamp on.', lamp_off: 'Switches the hall lamp off.' }],
  [0, { set_title: 'Change the title of an open ticket.', set_body: 'Change the body of an open ticket.' }],
])('finds %d overlap in %j', (count, catalog) => {
  const tools = Object.entries(catalog).map(([name, description]) => tool({ name, description }));
  expect(found(tools).filter((text) => text.includes('overlapping-tools'))).toHaveLength(count);
});

test('lints an MCP listing, gravest first, with costs and exceptions', async () => {
  const listed = [
    { name: 'send_mail', description: 'Mails a customer.', annotations: { idempotentHint: true } },
    { name: 'x' },
  ];
  const tools = await readCatalog(scratchFile(JSON.stringify({ result: { tools: listed } })));
  const { findings, costs } = lintTools(tools);
  expect(findings).toMatchObject([
    { rule: 'missing-description', severity: 'error', tool: 'x', fix: expect.stringContaining('Say what') },
    { rule: 'retried-write', tool: 'send_mail', fix: expect.stringContaining('idempotentHint') },
  ]);
  expect(costs.map(({ tool }) => tool)).toEqual(['send_mail', 'x']);
  expect(found(tools, { ignore: ['missing-description', 'retried-write:x'] })).toEqual([
    expect.stringMatching(/retried/),
  ]);
  expect(() => found(tools, { ignore: ['vague'] })).toThrow('The rules are');
});

test.each([
  ['[{"name": "a"},\n{"name": "a"}]', /line 2: a second tool is named a/],
  ['{"functions": []}', /expected a list of tools/],
  ['[{"name": "a", "inputSchema": "{}"}]', /must be a JSON Schema object/],
])('refuses the catalog %j', async (text, expected) => {
  await expect(readCatalog(scratchFile(text))).rejects.toThrow(expected);
});
