import { canonicalJson, isJsonObject, type Json, type JsonSchema } from '../../contracts/rules/json';
import { listOf, mapOf, resolveRef } from '../../contracts/rules/json-schema';

/** One way to satisfy a schema: a branch of each union, with references followed and intersections pooled. */
export interface Shape {
  /** The schemas that apply together. */
  parts: JsonSchema[];
  /** The JSON types that all parts allow, or `undefined` for any. `number` comes with `integer`. */
  types: string[] | undefined;
  /** The only values that all parts allow, as canonical JSON, or `undefined` for any. */
  values: string[] | undefined;
  required: Set<string>;
  /** Each declared key, with what the parts ask of it. */
  fields: Map<string, Json>;
}

const MOST_SHAPES = 4096;

/** Gives a function that lists the shapes of any subschema of `root`. One that nothing can satisfy has none. */
export function shapesIn(root: JsonSchema): (schema: Json) => Shape[] {
  const known = new WeakMap<JsonSchema, Shape[]>();
  const anything = [toShape([])];
  return (schema) => {
    if (!isJsonObject(schema)) return schema === false ? [] : anything;
    const shapes =
      known.get(schema) ??
      expand(root, schema, [])
        .map(toShape)
        .filter(({ types, values }) => types?.length !== 0 && values?.length !== 0);
    known.set(schema, shapes);
    return shapes;
  };
}

export function allOf(schemas: Json[]): Json {
  return schemas.length > 1 ? { allOf: schemas } : (schemas[0] ?? true);
}

function expand(root: JsonSchema, schema: Json | undefined, within: Json[]): JsonSchema[][] {
  if (schema === false || within.includes(schema ?? null)) return [];
  if (!isJsonObject(schema)) return [[]];
  const inner = (part: Json | undefined): JsonSchema[][] => expand(root, part, [...within, schema]);
  const factors = listOf(schema.allOf).map(inner);
  if (typeof schema.$ref === 'string') factors.push(inner(resolveRef(root, schema.$ref)));
  for (const union of [schema.anyOf, schema.oneOf]) if (union) factors.push(listOf(union).flatMap(inner));
  // Whether a condition holds is the validator's business. Here it only matters that its keys are not invented.
  const conditional = [schema.if, schema.then, schema.else, ...Object.values(mapOf(schema.dependentSchemas))];
  const keys = conditional
    .flatMap(inner)
    .flatMap((parts) => parts.flatMap((part) => Object.keys(mapOf(part.properties))));
  if (keys.length)
    factors.push([[{ properties: Object.fromEntries(keys.map((key) => [key, true])), conditional: true }]]);
  return factors.reduce(
    (product, factor) => {
      if (product.length * factor.length > MOST_SHAPES)
        throw new Error(`its unions combine in more than ${MOST_SHAPES} ways. Use fewer branches`);
      return product.flatMap((left) => factor.map((right) => [...left, ...right]));
    },
    [[schema]],
  );
}

function toShape(parts: JsonSchema[]): Shape {
  const common = (allowed: (part: JsonSchema) => string[] | undefined): string[] | undefined =>
    parts.map(allowed).reduce((a, b) => (a && b ? a.filter((item) => b.includes(item)) : (a ?? b)), undefined);
  const declared = new Map<string, Json[]>();
  for (const [key, field] of parts.flatMap((part) => Object.entries(mapOf(part.properties))))
    declared.set(key, [...(declared.get(key) ?? []), field]);
  return {
    parts,
    types: common(({ type }) =>
      type ? [type].flat().flatMap((name) => (name === 'number' ? [name, 'integer'] : String(name))) : undefined,
    ),
    values: common((part) => ('const' in part ? [part.const] : (part.enum as Json[] | undefined))?.map(canonicalJson)),
    required: new Set(parts.flatMap((part) => listOf(part.required).map(String))),
    fields: new Map([...declared].map(([key, schemas]) => [key, allOf(schemas)])),
  };
}

/** A value's type as JSON Schema names it. */
export function typeOf(value: Json): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  return Number.isInteger(value) ? 'integer' : typeof value;
}

/** Whether a shape takes one value, or else all of a type, before its bounds and contents are looked at. */
export function admits({ types, values }: Shape, type: string, value?: Json): boolean {
  if (types && !types.includes(type)) return false;
  return !values || (value !== undefined && values.includes(canonicalJson(value)));
}
