import { isJsonObject, type Json, type JsonSchema } from './json';

/** What a `$ref` such as `#/$defs/node` points at in `root`, or `undefined`. */
export function resolveRef(root: JsonSchema, ref: string): Json | undefined {
  if (ref !== '#' && !ref.startsWith('#/')) return undefined;
  let at: Json | undefined = root;
  for (const token of ref.split('/').slice(1)) {
    const key = token.replaceAll('~1', '/').replaceAll('~0', '~');
    at = typeof at === 'object' && at && Object.hasOwn(at, key) ? (at as JsonSchema)[key] : undefined;
  }
  return at;
}

export function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

export function mapOf(value: Json | undefined): JsonSchema {
  return isJsonObject(value) ? value : {};
}
