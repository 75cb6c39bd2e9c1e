import { checkArguments } from 'perdure/testing';
import { z } from 'zod';
import { tool } from '../support/runs';

const taking = (shape) => tool('search', { input: z.object(shape) });

test('breaks the rules of a schema, and never runs the tool', async () => {
  const node = z.object({
    name: z.string(),
    get children() {
      return z.array(node).optional();
    },
  });
  const search = taking({
    query: z.string().min(2).max(9),
    sort: z.enum(['new', 'old']).default('new'),
    id: z.union([z.int(), z.string()]),
    owner: z.email().nullable(),
    filter: z.object({ limit: z.int().positive().max(100) }).optional(),
    skus: z
      .array(z.string().regex(/^[A-Z]+$/))
      .min(1)
      .max(2),
    tree: node,
    stock: z.record(z.string(), z.int().max(3)),
    pair: z.tuple([z.string(), z.int().multipleOf(5)]),
  });
  const cases = await checkArguments(search);
  expect(cases.map(({ field, flaw }) => `${field} ${flaw}`)).toEqual(
    expect.arrayContaining([
      'undefined cut-off JSON',
      'query missing',
      'query against minLength 2',
      'query against maxLength 9',
      'sort not an allowed value',
      'id the wrong type (true)',
      'owner not in the format email',
      'filter.limit the wrong type (1.5)',
      'filter.limit against exclusiveMinimum 0',
      'filter.limit against maximum 100',
      'skus against minItems 1',
      'skus against maxItems 2',
      'skus.0 against the pattern',
      'tree.children.0.name missing',
      'stock.a against maximum 3',
      'pair.0 the wrong type (true)',
      'pair.1 against multipleOf 5',
      'invented_field not in the schema',
    ]),
  );
  expect(search.ran).toEqual([]);
});

test.each([
  ['swallows a bad value', z.int().catch(0), /n, the wrong type .*: was accepted/],
  ['throws on it', z.preprocess((text) => text.trim(), z.string()), /n, the wrong type .*does not name the field/],
  ['says nothing of it', z.string({ error: 'Invalid' }), /n, the wrong type .*says only "Invalid"/],
])('fails for a schema that %s', async (_, n, message) => {
  const search = taking({ n });
  await expect(checkArguments(search)).rejects.toThrow(message);
  expect(search.ran).toEqual([]);
});

test('starts from valid arguments, if they are', async () => {
  const search = taking({ code: z.string().regex(/^X\d$/), n: z.int() });
  const cases = await checkArguments(search, { valid: { code: 'X1', n: 1 } });
  expect(cases.find(({ field }) => field === 'n').error.field_errors).toHaveLength(1);
  await expect(checkArguments(search, { valid: { code: 'Y', n: 1 } })).rejects.toThrow('rejects the arguments given');
});
