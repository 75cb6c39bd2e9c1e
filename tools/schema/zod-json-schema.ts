import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Json, JsonSchema } from '../../contracts/rules/json';
import { mapOf, resolveRef } from '../../contracts/rules/json-schema';
import { messageOf } from '../../contracts/rules/text';
import { fieldName, subschemas } from '../../util/subschemas';
import { type Shape, shapesIn } from './shapes';

const REMEDIES: Record<string, string> = {
  date: 'Use z.iso.datetime() or epochMillis(), with a .transform() if you want a Date',
  bigint: 'Use z.int(), or a string with .transform(BigInt)',
  map: 'Use z.record()',
  set: 'Use z.array()',
  undefined: 'Use .optional()',
  file: 'Use z.base64()',
};
const NOT_JSON = [...Object.keys(REMEDIES), 'symbol', 'void', 'nan', 'custom', 'function', 'transform'];

export function assertZod(schema: unknown, what: string): asserts schema is z.core.$ZodType {
  if (!(schema as z.core.$ZodType | undefined)?._zod)
    throw new Error(`${what} must be a zod 4 schema, such as z.object({ query: z.string() }).`);
}

/** What the model must write to satisfy `schema`. Throws if JSON cannot. */
export function inputJsonSchema(schema: z.core.$ZodType, owner: string): JsonSchema {
  try {
    const { $schema: _, ...json } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any', override });
    // Half of a character in a description would fail every request to the model.
    const mended = JSON.parse(JSON.stringify(json), (_, item) =>
      typeof item === 'string' ? item.toWellFormed() : item,
    );
    renameOddDefs(mended);
    for (const [{ $ref }, path] of subschemas(mended))
      if ($ref && resolveRef(mended, String($ref)) === undefined)
        throw new Error(`${fieldName(path)} refers to ${$ref}, which does not exist. Remove $ref from its .meta()`);
    markClosedObjects(mended);
    return mended;
  } catch (error) {
    throw new Error(`${owner}: the schema cannot be used: ${messageOf(error).replace(/\.$/, '')}.`);
  }
}

/** An id such as `Order line` makes a `$ref` that is no valid URI. */
function renameOddDefs(schema: JsonSchema): void {
  const defs = mapOf(schema.$defs);
  for (const [index, id] of Object.keys(defs).entries()) {
    if (/^[\w.-]+$/.test(id)) continue;
    const name = `${id.replace(/[^\w.-]+/g, '_')}.${index}`;
    const target = defs[id] as Json;
    for (const [node] of subschemas(schema))
      if (node.$ref && resolveRef(schema, String(node.$ref)) === target) node.$ref = `#/$defs/${name}`;
    delete defs[id];
    defs[name] = target;
  }
}

function override(node: {
  zodSchema: z.core.$ZodTypes;
  jsonSchema: z.core.JSONSchema.BaseSchema;
  path: (string | number)[];
}): void {
  const { zodSchema, jsonSchema, path } = node;
  const { def } = zodSchema._zod;
  const type = def.type === 'literal' && def.values.some((value) => typeof value === 'bigint') ? 'bigint' : def.type;
  if (NOT_JSON.includes(type)) {
    const remedy = REMEDIES[type] ?? 'Use a JSON type, with a .transform() or .refine() if you need more';
    throw new Error(`${fieldName(path)} is of type ${type}, which JSON cannot hold. ${remedy}`);
  }
  // Every z.int() has these bounds. They cost tokens and tell the model nothing.
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  // A generated default would tempt the model to copy it, and give each worker another schema.
  if ((def.type === 'default' || def.type === 'prefault') && isGenerated(def))
    for (const keyword of ['default', '_prefault']) delete jsonSchema[keyword];
  // A loose record takes keys that match no pattern too.
  if (def.type === 'record' && jsonSchema.patternProperties) jsonSchema.additionalProperties ??= {};
}

/** zod hides whether a default is a function, so it is read twice. One that may be a time is given a millisecond. */
function isGenerated(def: { defaultValue: unknown }): boolean {
  const first = def.defaultValue;
  const mayBeTime = first instanceof Date || (typeof first !== 'object' && /\d{13}|\d:\d\d\.\d/.test(String(first)));
  for (const until = performance.now() + 1; mayBeTime && performance.now() <= until; );
  return !isDeepStrictEqual(first, def.defaultValue);
}

/**
 * Tells the model which objects take no other keys. The parts of an intersection stay unmarked, since each would refuse
 * the keys of the others; their pooled keys are still enforced.
 */
function markClosedObjects(schema: JsonSchema): void {
  const shapesOf = shapesIn(schema);
  const nodes = [...subschemas(schema)];
  const pooled = new Set<JsonSchema>();
  const pool = (shapes: Shape[], name: string): void => {
    if (!shapes.length)
      throw new Error(`no value can satisfy every part of the intersection at ${name}. Use .extend()`);
    for (const { parts, fields } of shapes) {
      const objects = parts.filter((part) => part.type === 'object');
      if (objects.length < 2 || objects.every((part) => pooled.has(part))) continue;
      for (const part of objects) pooled.add(part);
      for (const [key, field] of fields) pool(shapesOf(field), `${name}.${key}`);
    }
  };
  for (const [node, path] of nodes) if (node.allOf) pool(shapesOf(node), fieldName(path));
  for (const [node] of nodes) {
    if (!pooled.has(node) && node.properties) node.additionalProperties ??= false;
    if (pooled.has(node) && node.additionalProperties === false) delete node.additionalProperties;
  }
}

/** What a tool returns, for people and routers. No model has to write it, so any type will do. */
export function outputJsonSchema(schema: z.core.$ZodType): JsonSchema {
  const { $schema: _, ...json } = z.toJSONSchema(schema, { unrepresentable: 'any' });
  return json as JsonSchema;
}
