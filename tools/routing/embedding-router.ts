import { LRUCache } from 'lru-cache';
import { clip } from '../../contracts/rules/text';
import type { ToolSummary } from '../../contracts/wire/plan';
import { refuseUnknownSettings } from '../../util/options';
import type { Embedder } from '../search/embeddings';
import { fuse } from '../search/fuse';
import { lexicalRouter } from './lexical-router';
import { namedFirst } from './names';
import { perCatalog } from './per-catalog';
import type { Router } from './router';
import { bothEnds, schemaText, splitHumps } from './words';

/** About what fits the 512 tokens of the smaller embedding models. */
const TEXT_CHARS = 1500;
/** Deeper places of either ranking are noise, which fusion would still count. */
const FUSED_PLACES = 50;
const CACHE_BYTES = 64 * 2 ** 20;

/**
 * Ranks tools by meaning and by words, and fuses the two rankings. It rejects when the embedder does. Up to 1,500
 * characters of each tool and query are embedded, and tools' vectors are cached by their text, up to 64 MiB. The first
 * 50 places of each ranking are merged by reciprocal rank.
 */
export function embeddingRouter(options: { embeddings: Embedder }): Router {
  refuseUnknownSettings(options ?? {}, ['embeddings'], 'embeddingRouter');
  const embedder = options?.embeddings;
  if (typeof embedder?.embed !== 'function')
    throw new Error('embeddingRouter needs an embedder, as in embeddingRouter({ embeddings: localEmbeddings() }).');
  const lexical = lexicalRouter();
  // By text, so that a catalog in which one tool changed costs one embedding.
  const cache = new LRUCache<string, Float32Array>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (vector, text) => vector.byteLength + 2 * text.length,
  });

  const indexOf = perCatalog(async (tools) => {
    const texts = tools.map(toolText);
    const known = new Map(texts.map((text) => [text, cache.get(text)]));
    const missing = [...known.keys()].filter((text) => !known.get(text));
    for (const [i, vector] of (await unitVectors(embedder, missing)).entries()) {
      known.set(missing[i] as string, vector);
      cache.set(missing[i] as string, vector);
    }
    const vectors = texts.map((text) => known.get(text) as Float32Array);
    return { vectors, bytes: vectors.reduce((sum, { byteLength }) => sum + byteLength, 0) };
  });

  return {
    async rank(query, tools, k) {
      if (!query.trim() || !tools.length) return [];
      const { vectors } = await indexOf(tools);
      const [wanted] = (await unitVectors(embedder, [bothEnds(query, TEXT_CHARS)])) as [Float32Array];
      if (vectors.some(({ length }) => length !== wanted.length))
        throw new Error(
          `The vectors of ${embedder.model} changed in length. Restart, so that tools are embedded again.`,
        );
      const places = Math.max(k, FUSED_PLACES);
      const byMeaning = tools
        .map(({ name }, i) => ({ name, score: dot(wanted, vectors[i] as Float32Array) }))
        .sort((a, b) => b.score - a.score)
        .slice(0, places)
        .map(({ name }) => name);
      return namedFirst(query, tools, fuse([await lexical.rank(query, tools, places), byMeaning]), k);
    },
  };
}

function toolText({ name, description, inputSchema }: ToolSummary): string {
  return clip(`${splitHumps(name).replace(/[_.-]+/g, ' ')}: ${description}\n${schemaText(inputSchema)}`, TEXT_CHARS);
}

async function unitVectors(embedder: Embedder, texts: string[]): Promise<Float32Array[]> {
  const vectors = texts.length ? await embedder.embed(texts) : [];
  if (vectors.length !== texts.length)
    throw new Error(`The embedder ${embedder.model} gave ${vectors.length} vectors for ${texts.length} texts.`);
  return vectors.map((vector) => {
    const length = Math.hypot(...vector) || 1;
    return Float32Array.from(vector, (value) => value / length);
  });
}

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] as number) * (b[i] as number);
  return sum;
}
