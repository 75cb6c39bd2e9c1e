import { resolveRef } from '../../contracts/rules/json-schema';
import { inputContract } from '../../tools/mcp/input-contract';
import { subschemas } from '../../util/subschemas';

const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const [text, whole] = [{ type: 'string' }, { type: 'integer' }];
const errorsOf = async (contract, raw) =>
  ((await contract.parseInput(raw)).errors ?? []).map((e) => `${e.field} ${e.issue}`);

test.each(['http://json-schema.org/draft-07/schema#', 'http://json-schema.org/draft-04/schema#', undefined])(
  'tuples, dependencies and references of an old draft work under %s',
  async ($schema) => {
    const pair = { type: 'array', items: [{ $ref: '#/definitions/a%20b' }, text], additionalItems: false };
    const contract = inputContract(
      object(
        { pair, same: { $ref: '#/properties/pair/items/0' }, next: { $ref: '#' } },
        { ...($schema && { $schema }), definitions: { 'a b': whole }, dependencies: { same: ['pair'] } },
      ),
    );
    const { inputSchema } = contract;
    expect(inputSchema.properties.pair).toMatchObject({ prefixItems: [{}, text], items: false });
    for (const [{ $ref }] of subschemas(inputSchema)) if ($ref) expect(resolveRef(inputSchema, $ref)).toBeDefined();
    const parsed = await contract.parseInput({ pair: ['1', '2'], same: '3', next: { pair: '[4]' } });
    expect(parsed.value).toEqual({ pair: [1, '2'], same: 3, next: { pair: [4] } });
    expect(await errorsOf(contract, { pair: [1, 'a', 3] })).toEqual([expect.stringMatching(/^pair.* 2 items/)]);
    expect(await errorsOf(contract, { same: 1 })).toEqual(['pair is required when same is given']);
  },
);

test('a keyword counts only in the drafts that have it', async () => {
  const schema = object({ a: text, b: text }, { dependentRequired: { a: ['b'] } });
  const under = (draft) =>
    errorsOf(inputContract({ ...schema, $schema: `https://json-schema.org/${draft}/schema` }), { a: '' });
  expect(
    [await under('draft-07'), await under('draft/2019-09'), await under('draft/2020-12')].map((e) => e.length),
  ).toEqual([0, 1, 1]);
});

test('odd parameter names get stand-ins, in the schema and in errors, and are mapped back', async () => {
  const contract = inputContract(object({ $top: whole, 'filter[name]': text, _top: text }, { required: ['$top'] }));
  const [top, filter, plain] = Object.keys(contract.inputSchema.properties);
  for (const key of [top, filter]) expect(key).toMatch(/^[\w.-]{1,64}$/);
  expect([plain, contract.inputSchema.required]).toEqual(['_top', [top]]);
  expect(await contract.parseInput({ [top]: '5', [filter]: 'a' })).toEqual({
    ok: true,
    value: { $top: 5, 'filter[name]': 'a' },
    json: { [top]: 5, [filter]: 'a' },
  });
  expect(await errorsOf(contract, { other: 1 })).toEqual([
    `other is not a known field, so leave it out. The fields here are: ${top}, ${filter}, _top`,
    `${top} is required`,
  ]);
});

test.each([{}, { $id: 'urn:example:tool', $schema: 'http://json-schema.org/draft-07/schema#' }])(
  'a root union is shown as one object and still enforced as a union, with %j',
  async (rest) => {
    const byId = object({ by: { const: 'id' }, id: { ...whole, minimum: 1 } }, { required: ['by', 'id'] });
    const byName = object({ by: { const: 'name' }, name: text }, { required: ['by', 'name'] });
    const contract = inputContract({ ...rest, oneOf: [{ $ref: '#/definitions/byId' }, byName], definitions: { byId } });
    expect(Object.keys(contract.inputSchema).sort()).toEqual(['description', 'properties', 'required', 'type']);
    expect(contract.inputSchema).toMatchObject({
      required: ['by'],
      description: expect.stringContaining('{ by: "id", id }'),
    });
    expect((await contract.parseInput({ by: 'id', id: '4' })).value).toEqual({ by: 'id', id: 4 });
    expect(await errorsOf(contract, { by: 'id', id: 0 })).toEqual(['id must be at least 1']);
    expect(await errorsOf(contract, { by: 'name' })).toEqual(['name is required']);
    expect(await errorsOf(contract, { by: 'id', id: 1, name: 'a' })).toEqual([
      expect.stringMatching(/^name is not a known/),
    ]);
  },
);

test('invented keys are refused where keys are listed, and only there', async () => {
  const contract = inputContract(
    object(
      {
        listed: object({ a: text }),
        free: { type: 'object' },
        empty: object({}),
        open: object({ a: text }, { additionalProperties: whole }),
        patterned: object({ a: text }, { patternProperties: { '^x\\-': whole } }),
      },
      { if: { required: ['free'] }, else: { properties: { reason: text } } },
    ),
  );
  const valid = { free: { x: '1' }, empty: { x: '1' }, open: { x: '1' }, patterned: { 'x-a': '1' }, reason: 'r' };
  expect((await contract.parseInput(valid)).value).toEqual({ ...valid, open: { x: 1 }, patterned: { 'x-a': 1 } });
  const { errors } = await contract.parseInput({ listed: { x: 1 }, patterned: { y: 1 } });
  expect(errors.map(({ field }) => field)).toEqual(['listed.x', 'patterned.y']);
});

test('rules that are easy to get wrong are right', async () => {
  const contract = inputContract(
    object({
      constructor: text,
      price: { type: 'number', multipleOf: 0.01, minimum: 0, exclusiveMinimum: true },
      note: { type: 'string', nullable: true },
      limit: { anyOf: [whole, { type: 'null' }], default: null },
      day: { type: 'string', format: 'date' },
      id: { type: 'string', format: 'made-up' },
      one: { oneOf: [whole, { type: 'number' }, text] },
    }),
  );
  const valid = { price: 0.07, note: null, limit: null, day: '2024-02-29', id: 'x' };
  expect((await contract.parseInput(valid)).value).toEqual(valid);
  expect(await errorsOf(contract, { price: 0, limit: 'all', day: 'Monday', one: 1 })).toEqual([
    'price must be more than 0',
    'limit must be of type integer, or must be of type null',
    'day must match format "date"',
    'one must match exactly one of its allowed forms',
  ]);
});
