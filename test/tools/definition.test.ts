import { z } from 'zod';
import * as mini from 'zod/mini';
import { resolveRef } from '../../contracts/rules/json-schema';
import { subschemas } from '../../util/subschemas';
import { define } from './parse';

const field = (schema) => ({ input: z.object({ range: z.object({ from: schema }) }) });
const [a, b] = [z.object({ a: z.int() }), z.object({ b: z.int() })];

test.each([
  [{ name: 'files.read' }, /"files\.read": name must be/],
  [{ name: undefined }, /name must be/],
  [{ version: 1.5 }, /version must be/],
  [{ description: ' ' }, /description must tell the model/],
  [{ description: 'x'.repeat(300_000) }, /over the limit of 256 KiB/],
  [{ run: undefined }, /run must be a function/],
  [{ input: { query: z.string() } }, /input must be a zod 4 schema/],
  [{ output: { type: 'object' } }, /output must be a zod 4 schema/],
  [{ input: z.string() }, /is no object.*Wrap it/],
  [{ input: z.any() }, /is no object/],
  [{ input: z.union([a, b]) }, /is a union.*Wrap it/],
  [{ input: z.union([a, b]).meta({ id: 'either' }) }, /is a union/],
  [{ input: z.object({ 'first name': z.string() }) }, /rename the parameter "first name"/],
  [field(z.date()), /"find": input.*range\.from is of type date.*z\.iso\.datetime/],
  [field(z.coerce.date().optional()), /range\.from is of type date/],
  [field(z.array(z.bigint())), /range\.from is of type bigint/],
  [field(z.literal(1n)), /bigint/],
  [field(z.instanceof(URL)), /custom/],
  [field(z.string().and(z.number())), /intersection at range\.from/],
  [field(a.and(z.object({ a: z.string() }))), /intersection at range\.from\.a/],
  [{ input: z.object({ a: z.int().meta({ $ref: '#/$defs/none' }) }) }, /refers to #\/\$defs\/none/],
  [{ key: () => 1 }, /key is used only by run-once tools.*effect: 'once'/],
  [{ effect: 'read', reconcile() {} }, /reconcile is used only/],
  [{ effect: 'read', compensate() {} }, /nothing to undo/],
  [{ needApproval: true }, /needApproval is no setting. The nearest are needsApproval/],
  [{ needsApproval: 'yes' }, /needsApproval must be/],
  [{ effect: 'write' }, /effect must be/],
  [{ timeout: 0 }, /timeout must be at least/],
  [{ timeout: '30d' }, /at most 24 days/],
  [{ settle: '1s' }, /settle is used only by run-once tools/],
  [{ concurrency: 0 }, /concurrency must be/],
  [{ rateLimit: Number.NaN }, /rateLimit must be/],
  [{ retry: { attempts: 2 } }, /retry\.attempts is no setting/],
  [{ retry: 3 }, /retry must be an object/],
])('refuses definition %#', (settings, message) => {
  expect(() => define(settings)).toThrow(message);
});

const tree = z.object({
  a: z.int(),
  get kids() {
    return z.array(tree).optional();
  },
});
test.each(
  Object.entries({
    id: a.meta({ id: 'a/b' }),
    described: a.meta({ id: 'inner' }).describe('Words.'),
    refined: a.refine(() => true),
    transformed: a.transform((value) => value),
    piped: z.object({ a: z.int(), c: z.int().optional() }).pipe(a),
    recursive: tree,
    'recursive with an id': tree.meta({ id: 'tree' }),
    lazy: z.lazy(() => a),
    intersection: a.and(b.partial()),
    'described intersection': a.describe('A').and(b.partial().meta({ id: 'b' })),
    mini: mini.object({ a: mini.int() }),
  }),
)('a root that is %s becomes a plain, closed object', async (_, input) => {
  const { inputSchema, parseInput } = define({ input });
  expect(inputSchema).toMatchObject({ type: 'object', required: ['a'], additionalProperties: false });
  for (const keyword of ['$ref', 'allOf', 'anyOf', 'oneOf']) expect(inputSchema[keyword]).toBeUndefined();
  for (const [{ $ref }] of subschemas(inputSchema)) if ($ref) expect(resolveRef(inputSchema, $ref)).toBeDefined();
  expect(await parseInput({ a: '1' })).toEqual({ ok: true, value: { a: 1 }, json: { a: 1 } });
  expect((await parseInput({ a: 1, z: 1 })).errors).toMatchObject([{ field: 'z' }]);
});

test('a schema holds no half of a character', () => {
  expect(define({ input: z.object({ a: z.int().describe('cut \ud83d') }) }).inputSchema.properties.a.description).toBe(
    'cut \ufffd',
  );
});

test('the policy has its defaults and no unset field', () => {
  const retry = {
    maximumAttempts: 3,
    initialInterval: 1000,
    backoffCoefficient: 2,
    maximumInterval: 60_000,
    jitter: 0.2,
  };
  expect(define({ alone: false }).policy).toStrictEqual({
    effect: 'idempotent',
    timeout: 60_000,
    heartbeatTimeout: 6000,
    retry,
  });
  expect(define({ effect: 'once', approvalTimeout: '60d', rateLimit: 0.5 }).policy).toMatchObject({
    heartbeatTimeout: 10_000,
    settle: 3000,
    approvalTimeout: 60 * 86_400_000,
    rateLimit: 0.5,
  });
});

test('values become functions, and what is not given is absent', () => {
  expect([null, 0, false, ({ id }) => id].map((fallback) => define({ fallback }).fallback({ id: 7 }))).toEqual([
    null,
    0,
    false,
    7,
  ]);
  expect(define({ needsApproval: true }).needsApproval()).toBe(true);
  expect(Object.keys(define({ needsApproval: false })).sort()).toEqual([
    'description',
    'hasPlainCheck',
    'inputSchema',
    'name',
    'parseInput',
    'policy',
    'run',
    'version',
  ]);
});

test('output is checked without coercion, may hold any type, and loses undeclared keys', async () => {
  const { parseOutput } = define({ output: z.object({ total: z.int(), at: z.date().optional() }) });
  const at = new Date(0);
  expect(await parseOutput({ total: 1, at, password: 'x' })).toEqual({ ok: true, value: { total: 1, at } });
  expect((await parseOutput({ total: '1' })).errors).toMatchObject([{ field: 'total', invalid_value: '1' }]);
  expect((await parseOutput({ total: 1n })).errors).toMatchObject([{ field: 'total', invalid_value: '1' }]);
});

test('an id that is no valid part of a URI still gives a reference that resolves', async () => {
  const { inputSchema, parseInput } = define({ input: z.object({ line: a.meta({ id: 'Order line/2' }) }) });
  const [, name] = /^#\/\$defs\/([\w.-]+)$/.exec(inputSchema.properties.line.$ref);
  expect(Object.keys(inputSchema.$defs)).toEqual([name]);
  expect((await parseInput({ line: { a: '1' } })).value).toEqual({ line: { a: 1 } });
});
