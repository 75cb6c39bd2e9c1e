import { z } from 'zod';
import { jsonBytes } from '../../contracts/rules/json';
import { schemaHint } from '../../contracts/rules/schema-hint';
import { define, parse } from './parse';

const tagged = [z.object({ kind: z.literal('a'), n: z.int().max(5) }), z.object({ kind: z.literal('b') })];

test.each([
  [z.int().max(100), 5000, 'a', 'must be at most 100'],
  [z.number().positive(), 0, 'a', 'must be more than 0'],
  [z.string().min(1), '', 'a', 'must have at least 1 character'],
  [z.int(), 1.5, 'a', 'must be of type integer'],
  [z.int(), 'x', 'a', 'must be of type number'],
  [z.string(), undefined, 'a', 'is required'],
  [z.union([z.string(), z.int()]), undefined, 'a', 'is required'],
  [z.enum(['x', 'y']), 'z', 'a', 'must be one of "x", "y"'],
  [z.string().min(3, 'needs three letters'), '', 'a', 'needs three letters'],
  [z.union([z.string(), z.boolean()]), 1, 'a', 'must be of type string, or must be of type boolean'],
  [z.union([z.string(), z.boolean()], 'give a name or true'), 1, 'a', 'give a name or true'],
  [z.union([z.string(), ...tagged]), { kind: 'a', n: 'x' }, 'a.n', 'must be of type number'],
  [z.discriminatedUnion('kind', tagged), { kind: 'c' }, 'a.kind', 'must be one of "a", "b"'],
])('names the path and the rule %#', async (schema, a, field, issue) => {
  const value = field === 'a' ? a : a[field.slice(2)];
  const expected = { field, issue, ...(value !== undefined && { invalid_value: value }) };
  expect((await parse(z.object({ a: schema }), { a })).errors).toStrictEqual([expected]);
});

test('a flood of one fault hides no other, and the rest is counted', async () => {
  const junk = Object.fromEntries(Array.from({ length: 1000 }, (_, i) => [`x${i}`, i]));
  const schema = z.object({ ids: z.array(z.int()), name: z.string() });
  const { errors } = await parse(schema, { ...junk, ids: Array(50_000).fill('x') });
  expect(errors.slice(0, 3).map(({ field }) => field)).toEqual(['x0', 'ids.0', 'name']);
  expect(errors.slice(10)).toEqual([{ field: '(more)', issue: '50991 more errors are not shown' }]);
});

test.each(['x', '\u0000', '語', '😀', '\ud83d'])('huge keys and values of %j stay under 4 KB', async (unit) => {
  const long = unit.repeat(100_000);
  const raw = Object.fromEntries(Array.from({ length: 12 }, (_, i) => [long + i, i % 2 ? long : [long]]));
  const { errors } = await parse(z.object({}), raw);
  expect(jsonBytes(errors)).toBeLessThan(4000);
  expect(JSON.stringify(errors)).not.toMatch(/\\ud83d/);
  expect(errors.at(-1).issue).toBe(`${13 - errors.length} more errors are not shown`);
});

describe('the schema hint', () => {
  const fields = (count, make) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`field${i}`, make()]));
  const hintOf = (shape) => schemaHint(define({ input: z.object(shape) }).inputSchema);

  test('is the schema itself when that is small', () => {
    const { inputSchema } = define({ input: z.object({ a: z.int() }) });
    expect(schemaHint(inputSchema)).toBe(inputSchema);
  });

  test('keeps structure and rules, and drops prose and references', () => {
    const node = z.object({ n: z.int().max(3).describe('x'.repeat(5000)), ...fields(6, () => z.lazy(() => node)) });
    const hint = hintOf({ node });
    expect(hint).toMatchObject({ type: 'object', properties: { node: { properties: { n: { maximum: 3 } } } } });
    expect(JSON.stringify(hint)).not.toContain('$ref');
    expect(jsonBytes(hint)).toBeLessThan(4096);
  });

  test('of a very wide schema starts with the required fields', () => {
    const hint = hintOf({ ...fields(2000, () => z.string().optional()), last: z.int() });
    expect(hint).toMatchObject({ type: 'object', required: ['last'], properties: { last: { type: 'integer' } } });
    expect(jsonBytes(hint)).toBeLessThan(4096);
  });
});
