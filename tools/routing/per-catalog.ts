import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { canonicalJson, type JsonSchema } from '../../contracts/rules/json';
import type { ToolSummary } from '../../contracts/wire/plan';

const MOST_CATALOGS = 64;
const MOST_BYTES = 64 * 2 ** 20;

const catalogDigests = new WeakMap<readonly ToolSummary[], { tools: ToolSummary[]; key: string }>();
const schemaDigests = new WeakMap<JsonSchema, string>();

/** Remembers what `build` makes of the catalogs used last. Equal catalogs share it, and a failure is not kept. */
export function perCatalog<Index extends { bytes: number }>(
  build: (tools: readonly ToolSummary[]) => Promise<Index> | Index,
): (tools: readonly ToolSummary[]) => Promise<Index> {
  // The cap lets a catalog over the whole budget stay, alone, where it would otherwise be built for every query.
  const sizeCalculation = ({ bytes }: Index): number => Math.min(Math.ceil(bytes) + 1, MOST_BYTES);
  const built = new LRUCache<string, Index>({ max: MOST_CATALOGS, maxSize: MOST_BYTES, sizeCalculation });
  const building = new Map<string, Promise<Index>>();
  return async (tools) => {
    const key = catalogDigest(tools);
    const known = built.get(key) ?? building.get(key);
    if (known) return known;
    const pending = Promise.resolve(build(tools));
    building.set(key, pending);
    try {
      const index = await pending;
      built.set(key, index);
      return index;
    } finally {
      building.delete(key);
    }
  };
}

function catalogDigest(tools: readonly ToolSummary[]): string {
  const known = catalogDigests.get(tools);
  // The array may have been changed in place.
  if (known?.tools.length === tools.length && known.tools.every((tool, i) => tool === tools[i])) return known.key;
  const key = digest(tools.map((tool) => `${tool.name}\0${tool.description}\0${schemaDigest(tool)}`).join('\0'));
  catalogDigests.set(tools, { tools: [...tools], key });
  return key;
}

function schemaDigest({ inputSchema }: ToolSummary): string {
  const known = schemaDigests.get(inputSchema) ?? digest(canonicalJson(inputSchema));
  schemaDigests.set(inputSchema, known);
  return known;
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('base64');
}
