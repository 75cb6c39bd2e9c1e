import { isJsonObject, type Json, type JsonSchema } from '../../contracts/rules/json';
import { mapOf } from '../../contracts/rules/json-schema';

const BY_NAME = ['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions'];
const IN_PLACE = `items prefixItems additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties
  propertyNames allOf anyOf oneOf not if then else`.split(/\s+/);

/** A schema and each one written inside it, with the path of its parameter. Examples and defaults are not entered. */
export function* subschemas(schema: Json | undefined, path = ''): Generator<{ schema: JsonSchema; path: string }> {
  if (!isJsonObject(schema)) return;
  yield { schema, path };
  for (const keyword of BY_NAME)
    for (const [name, inner] of Object.entries(mapOf(schema[keyword])))
      yield* subschemas(inner, path ? `${path}.${name}` : name);
  for (const keyword of IN_PLACE) for (const inner of [schema[keyword]].flat()) yield* subschemas(inner, path);
}
