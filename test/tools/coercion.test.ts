import { z } from 'zod';
import { epochMillis, epochSeconds } from '../../tools/schema/epoch';
import { zodContract } from '../../tools/schema/zod-contract';
import { parse } from './parse';

const seconds = epochSeconds().min(0).describe('When.').optional();

test.each([
  [z.int(), '5', 5],
  [z.int(), '5.0', 5],
  [z.number(), '-1.5e3', -1500],
  [z.boolean(), 'false', false],
  [z.coerce.boolean(), 'false', false],
  [z.literal([1, 2]), '2', 2],
  [z.array(z.int()), ' ["1", 2]', [1, 2]],
  [z.object({ a: z.array(z.string()) }), '{"a":"[\\"99999999999999999999\\"]"}', { a: ['99999999999999999999'] }],
  [z.tuple([z.int(), z.string()], z.boolean()), ['1', '2', 'true'], [1, '2', true]],
  [z.record(z.string(), z.int()), { a: '1' }, { a: 1 }],
  [z.int().nullable(), '5', 5],
  [z.union([z.literal('all'), z.int()]), '5', 5],
  [
    z.object({ a: z.int().optional(), b: z.int().default(2), c: z.int().nullish() }),
    { a: null, b: null, c: null },
    { b: 2, c: null },
  ],
  [seconds, '2024-05-06T09:08:09+02:00', 1714979289],
  [seconds, '1714979289', 1714979289],
  [seconds, '1970-01-01T00:00Z', 0],
  [epochMillis().nullable(), '2024-05-06T07:08:09.120000Z', 1714979289120],
])('converts %#', async (schema, raw, value) => {
  expect((await parse(schema, raw)).value).toEqual(value);
});

test.each([
  ...['', ' ', ' 5', '5 apples', '007', '0x10', '1,000', '+5', 'NaN', 'Infinity', '1e999', '1e-999', 'true', '[5]'].map(
    (raw) => [z.number(), raw],
  ),
  ...['9007199254740993', '9007199254740992', '0.12345678901234567890123', true, null].map((raw) => [z.number(), raw]),
  ...['1', 'yes', 'False', 0].map((raw) => [z.boolean(), raw]),
  ...['5', '[1,', '{}', '[9007199254740993]', 5].map((raw) => [z.array(z.number()), raw]),
  ...['2024-05-06', '2024-05-06T07:08:09', '2024-02-30T00:00:00Z', '2024-05-06T07:08:09.5Z', 'May 6 2024 UTC'].map(
    (raw) => [seconds, raw],
  ),
  [epochMillis(), '2024-05-06T07:08:09.1234Z'],
  [z.int(), '2024-05-06T07:08:09Z'],
  [z.int(), '5.5'],
  [z.string(), 5],
])('refuses %#, and shows the value as written', async (schema, raw) => {
  expect((await parse(z.object({ a: schema }), { a: raw })).errors).toMatchObject([{ field: 'a', invalid_value: raw }]);
});

test.each([
  [z.union([z.int(), z.string()]), '5'],
  [z.union([z.array(z.int()), z.array(z.string())]), ['5']],
  [z.union([z.object({ a: z.int() }), z.object({ a: z.string() })]), { a: '5' }],
  [z.union([z.object({ a: z.int().optional() }), z.object({ a: z.null() })]), { a: null }],
  [z.union([z.boolean(), z.string().regex(/TRUE/i)]), 'true'],
  [z.unknown(), '{"a":1}'],
  [z.json(), { a: ['5', null, '[]'] }],
])('leaves valid input %# alone', async (schema, raw) => {
  expect(await parse(schema, raw)).toEqual({ ok: true, value: raw, json: raw });
});

test('transforms and async refinements run once, and json keeps the value before them', async () => {
  const [double, check] = [jest.fn((n) => n * 2), jest.fn(async (n) => n < 10)];
  const schema = z.object({ n: z.union([z.int().refine(check).transform(double), z.null()]) });
  expect(await parse(schema, { n: '4' })).toEqual({ ok: true, value: { n: 8 }, json: { n: 4 } });
  expect([double, check].map((fn) => fn.mock.calls.length)).toEqual([1, 1]);
  expect((await parse(schema, { n: 40 })).ok).toBe(false);
});

test('a default that is made by a function is made for each call', async () => {
  let next = 0;
  const schema = z.object({ id: z.int().default(() => next++) });
  const { parse: parseOne } = zodContract(schema, 'test');
  expect((await parseOne({})).value.id).not.toBe((await parseOne({})).value.id);
});
