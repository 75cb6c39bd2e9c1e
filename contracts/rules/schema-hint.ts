import type { FieldError } from '../wire/outcome';
import { isJsonObject, type Json, type JsonSchema, jsonBytes } from './json';
import { listOf, mapOf, resolveRef } from './json-schema';

const HINT_BYTES = 4000;
const DEEPEST = 6;
const RULES = [
  'type',
  'const',
  'enum',
  'format',
  'minimum',
  'maximum',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
];
const NOTE = "Shortened. The tool's definition has the whole schema.";

/** A schema that is small enough to send with every error: the schema itself, or as deep an outline as fits. */
export function schemaHint(schema: JsonSchema): JsonSchema {
  if (jsonBytes(schema) <= HINT_BYTES) return schema;
  let hint: JsonSchema | undefined;
  for (let depth = 1; depth <= DEEPEST; depth++) {
    const deeper = { ...outline(schema, depth), type: 'object', description: NOTE };
    if (jsonBytes(deeper) > HINT_BYTES) break;
    hint = deeper;
  }
  return hint ?? firstFields(schema);
}

/**
 * The hint for invalid arguments: only the top-level fields at fault. A small model that is shown the whole schema
 * again often gives up, where with this it corrects its call.
 */
export function hintForFaults(schema: JsonSchema, faults: readonly FieldError[] | undefined): JsonSchema {
  const isIn = (name: string, { field }: FieldError): boolean => field === name || field.startsWith(`${name}.`);
  const properties = Object.entries(mapOf(schema.properties)).filter(([name]) =>
    faults?.some((fault) => isIn(name, fault)),
  );
  const isAboutFields = faults?.every(
    (fault) => fault.issue.startsWith('is not a known field') || properties.some(([name]) => isIn(name, fault)),
  );
  // A reference may lead to any part of the schema.
  if (!isAboutFields || JSON.stringify(properties).includes('"$ref"')) return schemaHint(schema);
  return schemaHint({
    type: 'object',
    description: 'Only the fields at fault.',
    properties: Object.fromEntries(properties),
  });
}

/** The structure down to `depth`, with references written out and no prose. */
function outline(root: JsonSchema, depth: number, start: Json = root): JsonSchema {
  // References can multiply without end. No outline with more nodes than this would fit anyway.
  let nodesLeft = HINT_BYTES;
  const visit = (node: Json | undefined, left: number, hops = 0): JsonSchema => {
    if (!isJsonObject(node) || hops > DEEPEST || nodesLeft-- < 0) return {};
    const short = typeof node.$ref === 'string' ? visit(resolveRef(root, node.$ref), left, hops + 1) : {};
    for (const rule of RULES) if (node[rule] !== undefined && jsonBytes(node[rule]) <= 200) short[rule] = node[rule];
    for (const keyword of ['anyOf', 'oneOf', 'allOf'])
      if (left > 0 && node[keyword]) short[keyword] = listOf(node[keyword]).map((part) => visit(part, left, hops + 1));
    if (left === 0) return short;
    if (node.properties) {
      const fields = Object.entries(mapOf(node.properties));
      short.properties = Object.fromEntries(fields.map(([key, field]) => [key, visit(field, left - 1)]));
    }
    if (node.required) short.required = node.required;
    if (node.prefixItems) short.prefixItems = listOf(node.prefixItems).map((item) => visit(item, left - 1));
    for (const keyword of ['items', 'additionalProperties'])
      if (node[keyword] !== undefined) short[keyword] = node[keyword] !== false && visit(node[keyword], left - 1);
    return short;
  };
  return visit(start, depth);
}

/** For a schema that is too wide even at its top level: as many fields as fit, the required ones first. */
function firstFields(schema: JsonSchema): JsonSchema {
  const properties = mapOf(schema.properties);
  const needed = new Set(listOf(schema.required).map(String));
  const hint = { type: 'object', description: NOTE, properties: {} as JsonSchema, required: [] as string[] };
  let bytes = jsonBytes(hint);
  for (const key of new Set([...needed, ...Object.keys(properties)])) {
    const field = outline(schema, 0, properties[key] ?? {});
    bytes += jsonBytes({ [key]: field }) + (needed.has(key) ? jsonBytes(key) + 1 : 0);
    if (bytes > HINT_BYTES) break;
    hint.properties[key] = field;
    if (needed.has(key)) hint.required.push(key);
  }
  return hint;
}
