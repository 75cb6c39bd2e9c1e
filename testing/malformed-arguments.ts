import { isJsonObject, type Json, type JsonObject, type JsonSchema } from '../contracts/rules/json';
import { listOf, mapOf, resolveRef } from '../contracts/rules/json-schema';

/** Arguments with one thing wrong. */
export interface Malformed {
  /** A dotted path, or nothing when the arguments are no JSON object. */
  field?: string;
  flaw: string;
  input: JsonObject | string;
}

type Broken = { path: (string | number)[]; flaw: string; value: Json };

/** Ends a schema that refers to itself. */
const DEEPEST = 5;
/** None of these can be coerced to another type. */
const STRANGERS: Record<string, Json> = { string: 'some text', number: 1.5, boolean: true, array: [], object: {} };
const CHECKED_FORMATS = ['email', 'uri', 'uuid', 'date', 'date-time', 'ipv4', 'ipv6'];
/** Bounds beyond this are a type's own, such as the largest safe integer, or too large to write out. */
const LARGEST = { number: 1e15, size: 100_000 };

/** Breaks the rules of a schema, one at a time, starting from `valid` or from a guess at valid arguments. */
export function deriveMalformed(root: JsonSchema, valid?: JsonObject): Malformed[] {
  function resolve(node: Json | undefined, hops = 0): JsonSchema {
    const { $ref, ...rest } = mapOf(node);
    if (typeof $ref === 'string' && hops < DEEPEST) return { ...resolve(resolveRef(root, $ref), hops + 1), ...rest };
    // What breaks one branch of a union may fit another, so only "this or null" is looked into.
    const branches = listOf(rest.anyOf ?? rest.oneOf).filter((branch) => mapOf(branch).type !== 'null');
    return branches.length === 1 && hops < DEEPEST ? resolve(branches[0], hops + 1) : rest;
  }

  /** Every type that the schema may admit, or nothing if it does not say. */
  function typesOf(schema: JsonSchema, depth = 0): Json[] | undefined {
    if (schema.type) return [schema.type].flat();
    const branches =
      depth < DEEPEST ? listOf(schema.anyOf ?? schema.oneOf).map((each) => typesOf(resolve(each), depth + 1)) : [];
    return branches.length && branches.every(Boolean) ? (branches.flat() as Json[]) : undefined;
  }

  function sample(node: Json | undefined, depth: number): Json {
    const schema = resolve(node);
    const [known] = [schema.const, schema.default, listOf(schema.enum)[0]].filter((value) => value !== undefined);
    const [branch] = listOf(schema.anyOf ?? schema.oneOf);
    if (known !== undefined || depth > DEEPEST) return known ?? null;
    if (branch) return sample(branch, depth + 1);
    const [type] = typesOf(schema) ?? [];
    if (type === 'object')
      return Object.fromEntries(
        listOf(schema.required).map((key) => [key, sample(mapOf(schema.properties)[String(key)], depth + 1)]),
      );
    if (schema.prefixItems) return listOf(schema.prefixItems).map((item) => sample(item, depth + 1));
    if (type === 'array') return Array(Number(schema.minItems ?? 0)).fill(sample(schema.items, depth + 1));
    if (type === 'string') return 'a'.repeat(Number(schema.minLength ?? 1));
    const least = Number(schema.minimum ?? Number(schema.exclusiveMinimum ?? 0) + 1);
    return type === 'boolean' ? true : Math.min(Math.max(least, 1), Number(schema.maximum ?? Infinity));
  }

  /** The schemas of an object's named fields, and of one entry if it is a record. */
  function fieldsOf(schema: JsonSchema, value: JsonObject): [string, Json][] {
    const { properties, additionalProperties: entry, patternProperties, propertyNames } = schema;
    const named = Object.entries(mapOf(properties));
    if (!isJsonObject(entry) || patternProperties) return named;
    const keys = [...Object.keys(value), String(sample({ type: 'string', ...resolve(propertyNames) }, 0))];
    const key = keys.find((each) => !Object.hasOwn(mapOf(properties), each));
    return key === undefined ? named : [...named, [key, entry]];
  }

  function* breakAll(node: Json | undefined, given: Json | undefined, depth: number): Generator<Broken> {
    if (depth > DEEPEST) return;
    const schema = resolve(node);
    const value = given ?? sample(schema, depth);
    if (depth)
      for (const [flaw, bad] of breakValue(schema, typesOf(schema), () => sample(schema.items, depth + 1)))
        yield { path: [], flaw, value: bad };
    if (Array.isArray(value))
      for (const [at, member] of itemsOf(schema).entries())
        for (const item of breakAll(member, value[at], depth + 1))
          yield { ...item, path: [at, ...item.path], value: value.toSpliced(at, 1, item.value) };
    if (!isJsonObject(value)) return;
    for (const [key, field] of fieldsOf(schema, value)) {
      const { [key]: held, ...others } = value;
      if (listOf(schema.required).includes(key)) yield { path: [key], flaw: 'missing', value: others };
      for (const inner of breakAll(field, held, depth + 1))
        yield { ...inner, path: [key, ...inner.path], value: { ...others, [key]: inner.value } };
    }
    if (schema.additionalProperties === false && !schema.patternProperties)
      yield { path: ['invented_field'], flaw: 'not in the schema', value: { ...value, invented_field: 1 } };
  }

  return [
    { flaw: 'cut-off JSON', input: '{"' },
    { flaw: 'a list in place of an object', input: '[]' },
    ...[...breakAll(root, valid, 0)].map(({ path, flaw, value }) => ({
      field: path.join('.'),
      flaw,
      input: value as JsonObject,
    })),
  ];
}

/** The schemas of a tuple's items, and of the first item of a list or of a tuple's rest. */
function itemsOf({ prefixItems, items }: JsonSchema): Json[] {
  return [...listOf(prefixItems), ...(items ? [items] : [])];
}

function* breakValue(schema: JsonSchema, types: Json[] | undefined, item: () => Json): Generator<[string, Json]> {
  for (const [type, value] of Object.entries(STRANGERS))
    if (types && !types.includes(type)) yield [`the wrong type (${JSON.stringify(value)})`, value];
  if (schema.enum || schema.const !== undefined) yield ['not an allowed value', 'none of these'];
  if (CHECKED_FORMATS.includes(String(schema.format))) yield [`not in the format ${schema.format}`, 'some text'];
  const { pattern, multipleOf } = schema;
  const mismatch =
    typeof pattern === 'string' ? ['?!', 'some text', ''].find((text) => !matches(pattern, text)) : undefined;
  if (mismatch !== undefined) yield ['against the pattern', mismatch];
  // Whole where it can be, so that an integer breaks this rule and not its type.
  if (typeof multipleOf === 'number')
    yield [`against multipleOf ${multipleOf}`, multipleOf > 1 ? multipleOf + 1 : multipleOf / 2];

  const bounds: [string, number, keyof typeof LARGEST, (n: number) => Json][] = [
    ['minimum', -1, 'number', Number],
    ['exclusiveMinimum', 0, 'number', Number],
    ['maximum', 1, 'number', Number],
    ['exclusiveMaximum', 0, 'number', Number],
    ['minLength', -1, 'size', (n) => 'a'.repeat(n)],
    ['maxLength', 1, 'size', (n) => 'a'.repeat(n)],
    ['minItems', -1, 'size', (n) => Array(n).fill(item())],
    ['maxItems', 1, 'size', (n) => Array(n).fill(item())],
  ];
  for (const [rule, step, kind, make] of bounds) {
    const bound = schema[rule];
    if (typeof bound !== 'number' || Math.abs(bound) > LARGEST[kind] || (kind === 'size' && bound + step < 0)) continue;
    yield [`against ${rule} ${bound}`, make(bound + step)];
  }
}

/** A pattern that cannot be read here yields no case. */
function matches(pattern: string, text: string): boolean {
  try {
    return new RegExp(pattern, 'u').test(text);
  } catch {
    return true;
  }
}
