import { isJsonObject, type Json, type JsonSchema } from '../contracts/rules/json';
import { mapOf } from '../contracts/rules/json-schema';

const NAMED = ['properties', 'patternProperties', 'dependentSchemas', 'dependencies', '$defs', 'definitions'];
const DIRECT = [
  ...['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else'],
  ...['items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'contains'],
  ...['additionalProperties', 'unevaluatedProperties', 'propertyNames'],
];

/** A schema and all schemas inside it, each with its path. Data, such as a `default`, is not entered. */
export function* subschemas(schema: Json | undefined, path: string[] = []): Generator<[JsonSchema, string[]]> {
  if (!isJsonObject(schema)) return;
  yield [schema, path];
  for (const keyword of [...NAMED, ...DIRECT]) {
    const held = schema[keyword];
    if (!Array.isArray(held) && DIRECT.includes(keyword)) yield* subschemas(held, [...path, keyword]);
    else
      for (const [key, child] of Object.entries(Array.isArray(held) ? held : mapOf(held)))
        yield* subschemas(child, [...path, keyword, key]);
  }
}

/** A path through a schema as the path of the field that it describes. */
export function fieldName(path: readonly (string | number)[]): string {
  const names: unknown[] = [];
  for (let i = 0; i < path.length; i++) if (path[i] === 'properties') names.push(path[++i]);
  return names.join('.') || '(root)';
}
