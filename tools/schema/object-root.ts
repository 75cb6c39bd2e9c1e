import { canonicalJson, type Json, type JsonSchema } from '../../contracts/rules/json';
import { mapOf } from '../../contracts/rules/json-schema';
import { subschemas } from '../../util/subschemas';
import { type Shape, shapesIn } from './shapes';

export const TOOL_NAME = /^[\w-]{1,128}$/;

/** Whether the API takes `key` as the name of a parameter, and JavaScript as the name of a property. */
export function isParameterName(key: string): boolean {
  return /^[\w.-]{1,64}$/.test(key) && key !== '__proto__';
}

/** The shapes of a schema's root that an object can have. */
export function objectShapes(schema: JsonSchema): Shape[] {
  return shapesIn(schema)(schema).filter(({ types }) => !types || types.includes('object'));
}

/**
 * `schema` with the plain object at its root that the API insists on. References and intersections there are written
 * out. A union becomes one object with every branch's fields, which accepts more than the union does.
 */
export function withObjectRoot(schema: JsonSchema): JsonSchema {
  const { $ref, allOf, anyOf, oneOf, ...own } = schema;
  if (!($ref ?? allOf ?? anyOf ?? oneOf)) return { ...own, type: 'object' };
  const shapes = objectShapes(schema);
  const parts = shapes.flatMap((shape) => shape.parts);
  const keys = new Set(shapes.flatMap(({ fields, required }) => [...fields.keys(), ...required]));
  const fieldOf = (key: string): Json => {
    const forms = new Map(shapes.flatMap(({ fields }) => fields.get(key) ?? []).map((it) => [canonicalJson(it), it]));
    return forms.size > 1 ? { anyOf: [...forms.values()] } : ([...forms.values()][0] ?? {});
  };
  const inherited = ['description', 'patternProperties', 'propertyNames', 'additionalProperties'].flatMap((keyword) => {
    const found = parts.find((part) => part[keyword] && (shapes.length === 1 || keyword === 'additionalProperties'));
    return found ? [[keyword, found[keyword]]] : [];
  });
  return withoutUnusedDefs({
    ...Object.fromEntries(inherited),
    ...own,
    type: 'object',
    properties: Object.fromEntries([...keys].map((key) => [key, structuredClone(fieldOf(key))])),
    required: [...keys].filter((key) => shapes.every(({ required }) => required.has(key))),
  });
}

function withoutUnusedDefs({ $defs, ...schema }: JsonSchema): JsonSchema {
  const defs = mapOf($defs);
  const used = new Set<string>();
  const follow = (from: Json | undefined): void => {
    for (const [{ $ref }] of subschemas(from)) {
      const name = /^#\/\$defs\/([^/]*)/.exec(String($ref))?.[1]?.replaceAll('~1', '/').replaceAll('~0', '~');
      if (name !== undefined && !used.has(name) && used.add(name)) follow(defs[name]);
    }
  };
  follow(schema);
  return used.size
    ? { ...schema, $defs: Object.fromEntries(Object.entries(defs).filter(([key]) => used.has(key))) }
    : schema;
}
