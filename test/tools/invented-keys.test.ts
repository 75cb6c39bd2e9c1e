import Ajv from 'ajv/dist/2020';
import { z } from 'zod';
import { zodContract } from '../../tools/schema/zod-contract';
import { fieldsOf, parse } from './parse';

const a = z.object({ a: z.int() });
const tagged = [z.object({ kind: z.literal('a'), a: z.int() }), z.object({ kind: z.literal('b'), b: z.int() })];
const node = z.object({ next: z.lazy(() => node).optional() });

test.each([
  [z.array(a), [{ a: 1 }, { a: 1, x: 1 }], ['1.x']],
  [z.array(a), '[{"a":1,"x":1}]', ['0.x']],
  [
    z.tuple([a], a),
    [
      { a: 1, x: 1 },
      { a: 1, y: 1 },
    ],
    ['0.x', '1.y'],
  ],
  [z.record(z.string(), a), { any: { a: 1, x: 1 } }, ['any.x']],
  [z.record(z.enum(['a']), z.int()), { a: 1, x: 1 }, ['x']],
  [z.looseObject({ inner: a }), { free: 1, inner: { a: 1, x: 1 } }, ['inner.x']],
  [z.strictObject({}), { x: null }, ['x']],
  [a.nullable().catch(null), { a: 1, x: 1 }, ['x']],
  [node, { next: { next: { x: 1 } } }, ['next.next.x']],
  [z.union(tagged), { kind: 'b', b: 1, a: 1 }, ['a']],
  [z.discriminatedUnion('kind', tagged), { kind: 'b', a: 1 }, ['a', 'b']],
  [a.describe('A').and(z.object({ b: z.int() })), { a: 1, b: 1, x: 1 }, ['x']],
  [a, { a: 'no', x: 1 }, ['a', 'x']],
  [a, JSON.parse('{"a":1,"__proto__":{},"constructor":1,"toString":1}'), ['__proto__', 'constructor', 'toString']],
  [z.record(z.string(), z.int()), JSON.parse('{"constructor":1,"__proto__":1}'), ['__proto__']],
])('finds the invented keys of case %#', async (schema, raw, fields) => {
  expect(await fieldsOf(schema, raw)).toEqual(fields);
});

test.each([
  [z.looseObject({}), { x: { y: '1' } }],
  [a.catchall(z.string()), { a: 1, x: '1' }],
  [z.looseRecord(z.string().regex(/^n/), z.int()), { n: 1, other: 'x' }],
  [z.object({ constructor: z.string().optional(), valueOf: z.int().optional() }), {}],
  [z.union([a, a.extend({ force: z.boolean() })]), { a: 1, force: true }],
  [z.lazy(() => z.union([z.array(a), z.array(a.extend({ b: z.int() }))])), [{ a: 1, b: 2 }]],
  [z.union([a.and(z.object({ b: z.int() })), a.and(z.object({ b: z.int(), c: z.int() }))]), { a: 1, b: 2, c: 3 }],
  [z.xor([a, a.extend({ b: z.int() })]), { a: 1, b: 2 }],
  [
    z
      .object({ in: a })
      .describe('A')
      .and(z.object({ in: z.object({ b: z.int() }) })),
    { in: { a: 1, b: 2 } },
  ],
  [
    z
      .strictObject({ a: z.int() })
      .describe('A')
      .and(z.strictObject({ b: z.int() })),
    { a: 1, b: 2 },
  ],
])('case %# keeps every key, and the schema shown agrees', async (schema, raw) => {
  const contract = zodContract(schema, 'test');
  expect(JSON.stringify(await contract.parse(raw))).toBe(JSON.stringify({ ok: true, value: raw, json: raw }));
  expect(new Ajv({ strict: false, ownProperties: true }).validate(contract.jsonSchema, raw)).toBe(true);
});

test('a recursive union is not read once for each path through it', async () => {
  const step = z.lazy(() =>
    z.discriminatedUnion(
      'op',
      ['a', 'b', 'c'].map((op) => z.object({ next: step.optional(), op: z.literal(op) })),
    ),
  );
  const raw = Array.from({ length: 90 }).reduce((next) => ({ next, op: 'c' }), { op: 'c' });
  expect((await parse(step, raw)).value).toEqual(raw);
});

test.each([101, 100_000])('refuses nesting %i levels deep', async (depth) => {
  const raw = JSON.parse('['.repeat(depth) + ']'.repeat(depth));
  expect((await parse(z.unknown(), raw)).errors).toMatchObject([{ issue: expect.stringContaining('100 levels') }]);
});

test.each([Array(250_000).fill('x'), JSON.stringify(Array(250_000).fill('x'))].map((a) => [a]))(
  'refuses too many values %#',
  async (a) => {
    const { errors } = await parse(z.object({ a: z.array(z.int()) }), { a });
    expect(errors).toEqual([{ field: '(root)', issue: 'must not hold more than 100000 values' }]);
  },
);
