import { mcpTools } from '../../tools/mcp/mcp-tools';
import { failure, listed, READ, scripted } from './servers';

test('follows pages, and stops at a repeated cursor', async () => {
  const pages = ['1', '2', '1'].map((nextCursor, i) => ({ tools: [listed(`t${i}`), listed('t0')], nextCursor }));
  const server = await scripted({ pages });
  expect(server.names).toEqual(['t0', 't1', 't2']);
  expect(server.warnings).toEqual([expect.stringContaining('repeated a cursor')]);
  expect(server.received('tools/list')).toBe(3);
});

test('an empty cursor is followed', async () => {
  const pages = { 0: { tools: [listed('a')], nextCursor: '' }, '': { tools: [listed('b')], nextCursor: null } };
  expect((await scripted({ pages })).names).toEqual(['a', 'b']);
});

test.each([
  [{ $ref: '#/$defs/none', description: 'A.' }, { description: 'A.' }],
  [{ $ref: 'other.json' }, {}],
  [{ type: 'int', minimum: null, enum: [] }, { type: 'integer' }],
  [{ type: 'any', examples: 'x' }, {}],
  [{ type: 'string', pattern: '(', description: null }, { type: 'string' }],
  ['string', { type: 'string' }],
])('the sloppy field %j is read as %j', async (a, expected) => {
  const inputSchema = { type: 'object', properties: { a, b: { type: 'string', required: true } }, required: null };
  const server = await scripted({
    tools: [listed('t', { inputSchema, outputSchema: { $dynamicRef: '#a' } }), { name: 'bare' }],
  });
  expect(server.names).toEqual(['bare', 't']);
  expect(server.tool('t').inputSchema).toEqual({
    type: 'object',
    properties: { a: expected, b: { type: 'string' } },
    required: ['b'],
  });
  expect(await server.tool('t').parseInput({})).toMatchObject({ errors: [{ field: 'b' }] });
});

test('adapted names are valid, distinct, mapped back, and the same whatever else is listed', async () => {
  const names = ['a.b', 'a/b', 'a_b', 'x'.repeat(200), `${'x'.repeat(200)}y`, '検索', 'read_result', 'constructor'];
  const server = await scripted({ tools: names.map((name) => listed(name)) });
  for (const name of server.names) expect(name).toMatch(/^[\w-]{1,128}$/);
  expect(server.names).not.toContain('read_result');
  const reached = await Promise.all(server.names.map(async (name) => JSON.parse(await server.call(name)).name));
  expect(reached).toEqual(names.toSorted());
  expect((await scripted({ tools: names.toReversed().map((name) => listed(name)) })).names).toEqual(server.names);
  expect((await scripted({ tools: [listed('a/b')] })).names).toEqual([server.names[reached.indexOf('a/b')]]);
});

test('each unusable tool is left out with a warning, and the rest work', async () => {
  const field = (a) => ({ inputSchema: { type: 'object', properties: { a } } });
  const bad = [
    listed('deep', field(Array.from({ length: 200 }).reduce((items) => ({ type: 'array', items }), {}))),
    listed('list', { inputSchema: { type: 'array' } }),
    listed('huge', { description: 'x'.repeat(300_000) }),
    listed('task', { execution: { taskSupport: 'required' } }),
    listed('dynamic\u001b[2J', field({ $dynamicRef: '#a' })),
    listed('twin', READ),
  ];
  const server = await scripted({
    tools: [...bad, listed('twin'), null, listed('good', { description: 'cut \ud83d' })],
  });
  expect(server.names).toEqual(['good']);
  expect(server.tool('good').description).toBe('cut \ufffd');
  expect(server.warnings).toHaveLength(bad.length + 1);
  for (const { name } of bad) expect(server.warnings.join()).toContain(`${JSON.stringify(name)} is left out`);
});

test.each([
  [{ tools: { look: { key: () => 'k' } } }, 'the settings for look: key is used only by run-once tools'],
  [{ tools: { look: { settle: '1s' } } }, 'the settings for look: settle is used only by run-once tools'],
  [{ tools: { look: { name: 'put' } } }, 'two tools are named put'],
  [{ needsApproval: 'yes' }, 'needsApproval must be'],
])("a mistake in the user's settings stops the start: %j", async (options, message) => {
  await expect(scripted({ tools: [listed('look', READ), listed('put')] }, options)).rejects.toThrow(message);
});

test("a tool's settings override the server's, and those override annotations", async () => {
  const tools = [listed('plain'), listed('look', READ), listed('put', { annotations: { idempotentHint: true } })];
  const server = await scripted(
    { tools },
    {
      timeout: '5s',
      settle: '1s',
      retry: { maximumAttempts: 7 },
      needsApproval: true,
      tools: { look: { name: 'peek', needsApproval: false, retry: { jitter: 0 }, fallback: [], version: 2 } },
    },
  );
  expect(server.tools.map(({ name, policy, needsApproval }) => [name, policy.effect, !!needsApproval])).toEqual([
    ['peek', 'read', false],
    ['plain', 'once', true],
    ['put', 'idempotent', true],
  ]);
  expect(server.tool('peek')).toMatchObject({
    version: 2,
    policy: { timeout: 5000, retry: { maximumAttempts: 7, jitter: 0 } },
  });
  expect(server.tool('peek').fallback({})).toEqual([]);
  expect(server.tool('plain').policy.settle).toBe(1000);
  expect((await scripted({ tools }, { effect: 'once' })).tool('look').policy.effect).toBe('once');
});

test('a misspelt tool name warns under allow, and stops the start under tools', async () => {
  const tools = [listed('delete_file'), listed('read_file')];
  const server = await scripted({ tools }, { allow: ['read_file', 'delete_fiel'] });
  expect(server.names).toEqual(['read_file']);
  expect(server.warnings).toEqual([expect.stringMatching(/delete_fiel.*nearest are: delete_file/)]);
  const error = await failure(scripted({ tools }, { tools: { delete_fiel: { needsApproval: true } } }));
  expect(error.message).toMatch(/delete_fiel.*nearest are: delete_file/);
});

test.each([
  [{}, /either command/],
  [{ command: 'x', url: 'http://127.0.0.1:1' }, /either command/],
  [{ command: 'x', headers: {} }, /headers is no setting/],
  [{ url: 'localhost:3000' }, /must start with http/],
  [{ url: 'http://me:hunter22@127.0.0.1:1' }, /^(?!.*hunter22).*Authorization header/],
  [{ command: 'x', tools: { a: { name: 'a b' } } }, /tools\.a\.name must be/],
  [{ command: 'x', timeout: 'soon' }, /no duration/],
  [{ command: 'x', tools: { a: { needApproval: true } } }, /tools\.a\.needApproval is no setting.*needsApproval/],
])('refuses the options %j', (options, message) => {
  expect(() => mcpTools({ name: 'test', ...options })).toThrow(message);
});
