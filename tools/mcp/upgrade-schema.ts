import { isJsonObject, type Json, type JsonSchema } from '../../contracts/rules/json';
import { mapOf, resolveRef } from '../../contracts/rules/json-schema';
import { subschemas } from '../../util/subschemas';

/** A schema of any draft as one of draft 2020-12 whose references all point into its own `$defs`. */
export function upgradeSchema(original: JsonSchema): JsonSchema {
  const root = structuredClone(original);
  const nodes = new Set([...subschemas(root)].map(([node]) => node));
  // References are resolved before anything moves, since they can point at any place, such as into a tuple.
  const names = new Map<Json, string>();
  for (const node of nodes) {
    if (typeof node.$ref !== 'string') continue;
    const target = findTarget(root, nodes, node.$ref);
    if (target === undefined) throw new Error(`its schema refers to ${node.$ref}, which it does not contain`);
    for (const [inner] of subschemas(target)) nodes.add(inner);
    if (!names.has(target)) names.set(target, freeName(node.$ref, [...names.values()]));
    node.$ref = `#/$defs/${names.get(target)}`;
  }
  for (const node of nodes) upgradeNode(node);
  const $defs = Object.fromEntries([...names].map(([target, name]) => [name, target]));
  return JSON.parse(JSON.stringify(names.size ? { ...root, $defs } : root));
}

export function findTarget(root: JsonSchema, nodes: Set<JsonSchema>, ref: string): Json | undefined {
  const [base = '', fragment = ''] = ref.split('#');
  const named = (id: string): JsonSchema | undefined =>
    [...nodes].find((node) => [node.$id, node.id, `#${node.$anchor}`].some((own) => own === id || own === `${id}#`));
  if (fragment && !fragment.startsWith('/')) return named(`#${fragment}`);
  const document = base ? named(base) : root;
  return document && resolveRef(document, `#${decodeURIComponent(fragment)}`);
}

function freeName(ref: string, taken: string[]): string {
  const name = /[a-z][\w-]*$/i.exec(ref)?.[0] ?? 'schema';
  return taken.includes(name) ? `${name}.${taken.length}` : name;
}

function upgradeNode(node: JsonSchema): void {
  if (Array.isArray(node.items)) {
    if (node.items.length) node.prefixItems = node.items;
    node.items = node.additionalItems ?? true;
  }
  for (const [key, needs] of Object.entries(mapOf(node.dependencies))) {
    const keyword = Array.isArray(needs) ? 'dependentRequired' : 'dependentSchemas';
    node[keyword] = { ...mapOf(node[keyword]), [key]: needs };
  }
  for (const [flag, bound] of Object.entries({ exclusiveMinimum: 'minimum', exclusiveMaximum: 'maximum' })) {
    if (node[flag] === true && node[bound] !== undefined) node[flag] = node[bound];
    if (typeof node[flag] === 'boolean') delete node[flag];
  }
  if (node.nullable === true && node.type) node.type = [...new Set([node.type, 'null'].flat())];
  if (node.$recursiveRef || node.$dynamicRef)
    throw new Error('its schema has dynamic references, which are not supported');
  const spent = ['$schema', '$id', 'id', '$anchor', '$async', '$defs', 'definitions'];
  for (const keyword of [...spent, 'additionalItems', 'dependencies', 'nullable']) delete node[keyword];
}

/** Some schema generators write `properties: {}` for an object that takes any keys. At the root it means none. */
export function openEmptyObjects(root: JsonSchema): JsonSchema {
  for (const [node, path] of subschemas(root))
    if (path.length && isJsonObject(node.properties) && !Object.keys(node.properties).length) delete node.properties;
  return root;
}
