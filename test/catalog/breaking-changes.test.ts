import Ajv from 'ajv/dist/2020';
import fc from 'fast-check';
import { z } from 'zod';
import { breakingChanges } from '../../tools/lock/breaking-changes';

const schema = (value) => z.toJSONSchema(z.object({ a: value }));
const changes = (before, after, side = 'input') => breakingChanges(schema(before), schema(after), side);
const [text, number] = [z.string(), z.number()];
const tree = (leaf) => {
  const node = z.object({ leaf, kids: z.array(z.lazy(() => node)) });
  return node;
};
const tagged = (size) =>
  z.discriminatedUnion('tag', [z.object({ tag: z.literal('x') }), z.object({ tag: z.literal('y'), size })]);

// Each row narrows. That breaks an input, and the way back breaks an output.
test.each([
  ['input.a no longer accepts any number', number, z.int()],
  ['input.a no longer accepts "y"', z.enum(['x', 'y']), z.literal('x')],
  ['input.a no longer accepts any string', text.max(5), z.enum(['x'])],
  ['input.a no longer accepts null', text.nullable(), text],
  ['input.a no longer accepts false', z.boolean(), z.literal(true)],
  ['input.a is now required', text.optional(), text],
  ['input.a has a new or stricter maximum', number.max(9), number.lt(9)],
  ['input.a has a new or stricter minimum', z.int(), z.int().positive()],
  ['input.a has a new or stricter multipleOf', number.multipleOf(0.1), number.multipleOf(0.3)],
  ['input.a has a new or stricter pattern', text, text.regex(/x/)],
  ['input.a has a new or stricter maxItems', z.array(text), z.array(text).max(3)],
  ['input.a.1 no longer accepts any number', z.tuple([text, number]), z.tuple([text, z.int()])],
  ['input.a.* has a new or stricter minLength', z.record(text, text), z.record(text, text.min(1))],
  ['input.a.(key) has a new or stricter maxLength', z.record(text, text), z.record(text.max(3), text)],
  ['input.a.size no longer accepts any number', tagged(number), tagged(z.int())],
  ['input.a.leaf has a new or stricter maxLength', tree(text), tree(text.max(3))],
])('%s', (expected, wide, narrow) => {
  expect(changes(wide, narrow)).toEqual([expected]);
  expect(changes(narrow, wide)).toEqual([]);
  expect(changes(wide, narrow, 'output')).toEqual([]);
  expect(changes(narrow, wide, 'output')).toHaveLength(1);
});

test('a removed field breaks either side, and a new one only a required input', () => {
  const [without, optional, required] = [{}, { b: text.optional() }, { b: text }].map((fields) => z.object(fields));
  expect(changes(optional, without)).toEqual(['input.a.b was removed']);
  expect(changes(optional, without, 'output')).toEqual(['output.a.b was removed']);
  expect(changes(without, required)).toEqual(['input.a.b is now required']);
  expect(changes(without, optional)).toEqual([]);
  expect(changes(without, required, 'output')).toEqual([]);
});

test('another spelling of the same values is no change', () => {
  expect(changes(z.int().gt(0), z.int().min(1))).toEqual([]);
  expect(changes(z.enum(['x', 'y']), z.union([z.literal('y'), z.literal('x')]))).toEqual([]);
  expect(changes(z.object({ b: text }), z.object({ b: text }).meta({ id: 'Named' }))).toEqual([]);
});

test('follows references inside conditions, and ends on recursive intersections', () => {
  const denying = (value) => ({ not: { $ref: '#/$defs/x' }, $defs: { x: { const: value } } });
  expect(breakingChanges(denying(1), denying(2), 'input')).toEqual([expect.stringContaining('"not" rule')]);
  const half = (more) => ({ type: 'object', properties: { next: { $ref: '#' }, ...more } });
  const list = (type) => ({ allOf: [half(), half({ n: { type } })] });
  expect(breakingChanges(list('integer'), list('number'), 'input')).toEqual([]);
  expect(breakingChanges(list('number'), list('integer'), 'input')).toContain('input.n no longer accepts any number');
});

test('an input judged compatible accepts what Ajv accepted before', () => {
  const small = fc.integer({ min: 0, max: 2 });
  const scalars = [null, true, -1, 0, 0.5, 1, 2, 3, '', 'a', 'abc'];
  const nested = (items) => [[], {}, ...items.flatMap((item) => [[item], [item, item, item], { a: item }])];
  const values = [...scalars, ...nested([...scalars, ...nested(scalars)])];
  const typed = (type, fields) => fc.record({ type, ...fields }, { requiredKeys: ['type'] });
  const { any } = fc.letrec((tie) => ({
    any: fc.oneof(
      { maxDepth: 2 },
      typed(fc.constantFrom('integer', 'number'), { minimum: small, exclusiveMaximum: small }),
      typed(fc.constant('string'), { maxLength: small }),
      fc.record({ enum: fc.subarray(scalars, { minLength: 1, maxLength: 2 }) }),
      typed(fc.constant('array'), { items: tie('any'), maxItems: small }),
      tie('any').map((a) => ({ type: 'object', properties: { a } })),
      fc.record({ anyOf: fc.tuple(tie('any'), tie('any')) }),
    ),
  }));
  const ajv = new Ajv({ strict: false });
  const schemas = fc
    .sample(any, { seed: 7, numRuns: 80 })
    .map((one) => ({ one, accepts: values.map((v) => ajv.validate(one, v)) }));
  const compatible = schemas.flatMap((a) =>
    schemas.filter((b) => !breakingChanges(a.one, b.one, 'input').length).map((b) => [a, b]),
  );
  expect(compatible.length).toBeGreaterThan(2 * schemas.length);
  expect(
    compatible
      .filter(([a, b]) => a.accepts.some((ok, i) => ok && !b.accepts[i]))
      .map((pair) => pair.map(({ one }) => one)),
  ).toEqual([]);
});
