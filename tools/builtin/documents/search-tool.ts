import { resolve } from 'node:path';
import { z } from 'zod';
import { defineTool } from '../../define/define';
import type { Embedder } from '../../search/embeddings';
import type { Tool } from '../../tool';
import { type BuiltinOptions, withOptions } from '../options';
import { MAX_TAG_CHARS } from './document';
import { DEFAULT_INDEX, explain } from './index-file';
import { IndexReader } from './index-reader';
import type { Hit } from './rank';
import { idOf, search } from './search';

const input = z.object({
  query: z
    .string()
    .min(3)
    .max(500)
    .refine((query) => query.trim(), 'must not be blank')
    .describe('A question or keywords, not blank. Operators and quotes have no special meaning.'),
  top_k: z.int().min(1).max(20).default(5).describe('How many passages to return.'),
  filter_tags: z
    .array(z.string().max(MAX_TAG_CHARS))
    .max(50)
    .optional()
    .describe('Search only documents that have at least one of these tags.'),
  include_metadata: z.boolean().default(true).describe("Add each passage's title, heading, page and tags."),
});

const metadata = z.object({
  title: z.string().optional(),
  heading: z.string().optional(),
  page: z.int().optional(),
  tags: z.array(z.string()),
});

const output = z.object({
  results: z.array(
    z.object({
      id: z.string(),
      content: z.string(),
      score: z.number(),
      source: z.string(),
      metadata: metadata.optional(),
    }),
  ),
  total_found: z.int(),
  query_used: z.string(),
  latency_ms: z.number(),
  /** Left out of the fallback, where no search ran. */
  mode: z.enum(['hybrid', 'bm25']).optional(),
  note: z.string().optional(),
});

type Args = z.output<typeof input>;

export interface DocumentSearchToolOptions extends BuiltinOptions<Args> {
  /** What `perdure index` or `indexDocuments` built. Default `.perdure/documents.db`. */
  index?: string;
  /** The model that the index was built with. Without it, search is BM25 alone. */
  embeddings?: Embedder;
}

/**
 * The `search_documents` tool. It opens the index at each call, so the index may be built or updated later.
 *
 * A chunk is also found by its file's name, its title and its headings. Common English words are ignored, unless the
 * query has no others or they are acronyms such as "IT". `score` is a chunk's share of the best BM25 score, or 1 / place
 * in a fused search. `total_found` counts the chunks that share a word with the query, or the candidates of a fused
 * search if those are more. A damaged index, a newer format or another embedding model is an error that is not retried.
 */
export function documentSearchTool(options: DocumentSearchToolOptions = {}): Tool<Args, z.input<typeof output>> {
  const { index = DEFAULT_INDEX, embeddings, ...overrides } = options;
  const reader = new IndexReader(resolve(index));
  const description = [
    'Search the document collection. Returns up to 20 passages of at most 1,500 characters, best first, each with its',
    'source file. Scores only compare the results of one search: the best is always 1.',
    embeddings
      ? 'It matches both meaning and words.'
      : 'It matches words (BM25), not meaning: if nothing fits, try the words that the document would use.',
    'Examples: {"query": "how long do refunds take"}, {"query": "error 429", "top_k": 3, "filter_tags": ["api"]}.',
  ].join(' ');
  return defineTool({
    ...withOptions(
      { name: 'search_documents', description, effect: 'read', timeout: '30s', volatile: ['latency_ms'] },
      overrides,
    ),
    input,
    output,
    fallback: ({ query }) => ({ results: [], total_found: 0, query_used: query.trim(), latency_ms: 0 }),
    async run({ top_k: limit, filter_tags: tags = [], include_metadata, ...args }, { signal }) {
      const started = performance.now();
      const query = args.query.trim();
      const { hits, total, mode, notes } = await search(reader, { query, tags, limit, embeddings, signal }).catch(
        (error: unknown) => {
          throw explain(error, reader.path);
        },
      );
      return {
        results: hits.map((hit) => ({
          id: idOf(hit),
          content: hit.content,
          score: Number(hit.score.toPrecision(3)),
          source: hit.path,
          ...(include_metadata && { metadata: metadataOf(hit) }),
        })),
        total_found: total,
        query_used: query,
        latency_ms: Math.round(performance.now() - started),
        mode,
        ...(notes.length > 0 && { note: notes.join(' ') }),
      };
    },
  });
}

function metadataOf({ title, heading, page, tags }: Hit): z.input<typeof metadata> {
  return { ...(title && { title }), ...(heading && { heading }), ...(page && { page }), tags: JSON.parse(tags) };
}
