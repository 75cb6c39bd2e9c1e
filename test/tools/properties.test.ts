import Ajv from 'ajv/dist/2020';
import fc from 'fast-check';
import { z } from 'zod';
import { jsonBytes } from '../../contracts/rules/json';
import { inputContract } from '../../tools/mcp/input-contract';
import { toContent } from '../../tools/result/content';
import { zodContract } from '../../tools/schema/zod-contract';

const RUNS = { seed: 20_240_506, numRuns: 100 };
const tempting = fc.constantFrom('5', '-0.5', 'true', 'false', 'null', '[]', '[1]', '{"a":1}', '');

/** Schemas, each with a generator of values that it accepts. */
function schemas({ ambiguous }) {
  return fc.letrec((tie) => ({
    any: fc.oneof(
      { maxDepth: 3, depthSize: 'medium' },
      fc.constantFrom(
        [z.string(), fc.oneof(tempting, fc.string())],
        [z.int(), fc.maxSafeInteger()],
        [z.number().max(1000), fc.integer({ max: 1000 }).map((n) => n / 7)],
        [z.boolean(), fc.boolean()],
        [z.enum(['1', 'true']), fc.constantFrom('1', 'true')],
      ),
      tie('any').map(([schema, value]) => [z.array(schema), fc.array(value, { maxLength: 3 })]),
      tie('any').map(([schema, value]) => [
        z.record(z.string(), schema),
        fc.record({ k: value }, { noNullPrototype: true }),
      ]),
      fc.tuple(tie('any'), tie('any')).map(([a, b]) => [z.tuple([a[0], b[0]]), fc.tuple(a[1], b[1])]),
      tie('object'),
      ...(ambiguous
        ? [
            tie('any').map(([schema, value]) => [schema.nullable(), fc.option(value)]),
            ...['any', 'object'].map((kind) =>
              fc.tuple(tie(kind), tie(kind)).map(([a, b]) => [z.union([a[0], b[0]]), fc.oneof(a[1], b[1])]),
            ),
          ]
        : []),
    ),
    object: fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.tuple(tie('any'), fc.boolean())).map((fields) => {
      const each = (pick) => Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, pick(field)]));
      const requiredKeys = Object.keys(fields).filter((key) => fields[key][1]);
      return [
        z.object(each(([[schema], required]) => (required ? schema : schema.optional()))),
        fc.record(
          each(([[, value]]) => value),
          { requiredKeys, noNullPrototype: true },
        ),
      ];
    }),
  })).object;
}

const cases = (options) =>
  schemas(options).chain(([schema, values]) =>
    values.map((value) => ({
      contract: zodContract(schema, 'test'),
      value,
      [fc.toStringMethod]: () => JSON.stringify([z.toJSONSchema(schema), value]),
    })),
  );

test('valid input is never changed, by either validator', () =>
  fc.assert(
    fc.asyncProperty(cases({ ambiguous: true }), async ({ contract, value }) => {
      const expected = { ok: true, value: structuredClone(value), json: structuredClone(value) };
      expect(await contract.parse(value)).toEqual(expected);
      expect(await inputContract(contract.jsonSchema).parseInput(value)).toEqual(expected);
    }),
    RUNS,
  ));

test('a value written as text at any level is read back exactly', () => {
  const spell = (value, coin) => {
    if (typeof value === 'string') return value;
    let inner = value;
    if (Array.isArray(value)) inner = value.map((item) => spell(item, coin));
    else if (typeof value === 'object')
      inner = Object.fromEntries(Object.entries(value).map(([key, item]) => [key, spell(item, coin)]));
    return coin.next().value ? JSON.stringify(inner) : inner;
  };
  return fc.assert(
    fc.asyncProperty(
      cases({ ambiguous: false }),
      fc.infiniteStream(fc.boolean()),
      async ({ contract, value }, coin) => {
        expect((await contract.parse(spell(value, coin))).value).toEqual(value);
      },
    ),
    RUNS,
  );
});

test('a key invented in any object is refused, unless the schema shown allows it there', () => {
  const objectsIn = (value) =>
    typeof value === 'object' && value
      ? [...(Array.isArray(value) ? [] : [value]), ...Object.values(value).flatMap(objectsIn)]
      : [];
  return fc.assert(
    fc.asyncProperty(cases({ ambiguous: true }), fc.nat(), async ({ contract, value }, pick) => {
      const raw = structuredClone(value);
      const objects = objectsIn(raw);
      objects[pick % objects.length].invented = 'x';
      const allowed = new Ajv({ strict: false, meta: false, validateSchema: false }).validate(contract.jsonSchema, raw);
      expect(await contract.parse(raw)).toMatchObject(allowed ? { value: raw } : { ok: false });
    }),
    RUNS,
  );
});

test('any input gets small errors, or a value that then passes unchanged', () =>
  fc.assert(
    fc.asyncProperty(
      cases({ ambiguous: true }),
      fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.oneof(tempting, fc.constant(null), fc.jsonValue())),
      async ({ contract }, raw) => {
        const before = JSON.stringify(raw);
        const parsed = await contract.parse(raw);
        expect(JSON.stringify(raw)).toBe(before);
        if (parsed.ok) expect(await contract.parse(parsed.json)).toEqual(parsed);
        else expect(parsed.errors.length > 0 && jsonBytes(parsed.errors) < 4000).toBe(true);
      },
    ),
    RUNS,
  ));

test('any value becomes well-formed JSON that converts to itself', () => {
  const stringUnit = fc.constantFrom('a', '\ud83d', '\ude00');
  const kinds = { withBigInt: true, withBoxedValues: true, withDate: true, withMap: true, withSet: true };
  fc.assert(
    fc.property(fc.anything({ ...kinds, stringUnit, withNullPrototype: true, withTypedArray: true }), (value) => {
      const { result } = toContent(value);
      expect(JSON.stringify(result)).not.toMatch(/\\ud[89a-f]/);
      expect(toContent(JSON.parse(JSON.stringify(result))).result).toEqual(result);
    }),
    RUNS,
  );
});
