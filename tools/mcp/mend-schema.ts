// Servers list schemas that no validator takes. A rule that cannot be read is dropped, since the server checks too.
import { isJsonObject, type Json, type JsonSchema } from '../../contracts/rules/json';
import { listOf, mapOf } from '../../contracts/rules/json-schema';
import { subschemas } from '../../util/subschemas';
import { toRegExp } from '../schema/conform';
import { findTarget } from './upgrade-schema';

const TYPES: [string, RegExp][] = [
  ['string', /^(str(ing)?|text)$/i],
  ['integer', /^(int(eger|32|64)?|long)$/i],
  ['number', /^(number|float|double)$/i],
  ['boolean', /^bool(ean)?$/i],
  ['array', /^(array|list)$/i],
  ['object', /^(object|dict|map)$/i],
  ['null', /^(null|none)$/i],
];

const isSchema = (value: Json): boolean => isJsonObject(value) || typeof value === 'boolean';
const isSchemaList = (value: Json): boolean => Array.isArray(value) && value.length > 0 && value.every(isSchema);

/** Keywords, and the values that they take. */
const RULES: [RegExp, (value: Json) => boolean][] = [
  [/^(title|description|format|\$ref|\$schema|\$comment)$/, (value) => typeof value === 'string'],
  [/^(min|max)(Length|Items|Properties)$/, (value) => Number.isInteger(value) && Number(value) >= 0],
  [/^(minimum|maximum|multipleOf)$/, (value) => typeof value === 'number'],
  [/^exclusiveM/, (value) => typeof value === 'number' || typeof value === 'boolean'],
  [/^(uniqueItems|deprecated|readOnly|writeOnly|nullable)$/, (value) => typeof value === 'boolean'],
  [/^(required|examples)$/, Array.isArray],
  [/^enum$/, (value) => listOf(value).length > 0],
  [/^(properties|patternProperties|\$defs|definitions)$/, isJsonObject],
  [/^(allOf|anyOf|oneOf|prefixItems)$/, isSchemaList],
  [/^(additionalProperties|additionalItems|propertyNames|contains|not|if|then|else)$/, isSchema],
  [/^items$/, (value) => [value].flat().every(isSchema)],
  [/^pattern$/, isPattern],
];

/** A schema that means as much of `given` as can be read. A valid one comes back equal. */
export function mendSchema(given: Json | undefined): JsonSchema {
  const root = isJsonObject(given) ? structuredClone(given) : { type: 'object', properties: {} };
  for (const [node] of subschemas(root)) mendNode(node);
  const nodes = new Set([...subschemas(root)].map(([node]) => node));
  for (const node of nodes) if (node.$ref && findTarget(root, nodes, String(node.$ref)) === undefined) delete node.$ref;
  return root;
}

function mendNode(node: JsonSchema): void {
  for (const [keyword, value] of Object.entries(node))
    if (RULES.some(([name, accepts]) => name.test(keyword) && !accepts(value))) delete node[keyword];

  const properties = mapOf(node.properties);
  const required = new Set(listOf(node.required).filter((name) => typeof name === 'string'));
  for (const [name, field] of Object.entries(properties)) {
    // As in `{ city: 'string' }`.
    if (!isSchema(field)) properties[name] = { type: field };
    // As draft 3 had it.
    if (mapOf(field).required === true) required.add(name);
  }
  if (node.required || required.size) node.required = [...required];

  if (node.type === undefined) return;
  const types = [...new Set([node.type].flat().map((type) => TYPES.find(([, name]) => name.test(String(type)))?.[0]))];
  if (node.type === null || !types.length || types.includes(undefined)) delete node.type;
  else node.type = (Array.isArray(node.type) ? types : types[0]) as Json;
}

function isPattern(value: Json): boolean {
  try {
    return typeof value === 'string' && Boolean(toRegExp(value));
  } catch {
    return false;
  }
}
