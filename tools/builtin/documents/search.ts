import { clip, messageOf, nearestFirst } from '../../../contracts/rules/text';
import type { Embedder } from '../../search/embeddings';
import { fuse } from '../../search/fuse';
import { toTag } from './document';
import { type IndexState, readState, refuseOtherModel } from './index-file';
import type { IndexReader } from './index-reader';
import { type Hit, rankByMeaning, rankByWords } from './rank';

export interface SearchRequest {
  query: string;
  tags: readonly string[];
  limit: number;
  embeddings: Embedder | undefined;
  signal: AbortSignal;
}

export interface Found {
  hits: Hit[];
  total: number;
  mode: 'hybrid' | 'bm25';
  /** Whatever made the search less than it was set up to be. */
  notes: string[];
}

/** How many chunks each ranking brings to the fusion. */
const CANDIDATES = 50;
/** Well inside the tool's timeout, so that a silent endpoint still leaves time for BM25. */
const EMBEDDING_WAIT_MS = 10_000;
const TAGS_IN_NOTE = 30;

export const idOf = ({ path, position }: Hit): string => `${path}#${position}`;

export async function search(reader: IndexReader, request: SearchRequest): Promise<Found> {
  const { query, limit } = request;
  const state = await readState(reader, reader.path);
  if (!state) throw reader.missing();
  const tags = request.tags.map(toTag);
  const notes = await unknownTags(reader, tags);
  if (!state.finished) notes.push('An update of the index is under way or was interrupted, so results may be missing.');
  const vector = await embedQuery(state, reader.path, request, notes);
  const { hits, total } = await rankByWords(reader, query, tags, vector ? CANDIDATES : limit);
  if (!vector) {
    const top = hits[0]?.score || 1;
    return { hits: hits.map((hit) => ({ ...hit, score: hit.score / top })), total, mode: 'bm25', notes };
  }
  const rankings = [hits, await rankByMeaning(reader, vector, tags, CANDIDATES)];
  const byId = new Map(rankings.flat().map((hit) => [idOf(hit), hit]));
  const fused = fuse(rankings.map((ranking) => ranking.map(idOf)));
  return {
    hits: fused.slice(0, limit).map((id, place) => ({ ...(byId.get(id) as Hit), score: 1 / (place + 1) })),
    total: Math.max(total, fused.length),
    mode: 'hybrid',
    notes,
  };
}

async function embedQuery(
  state: IndexState,
  path: string,
  { query, embeddings, signal }: SearchRequest,
  notes: string[],
): Promise<number[] | undefined> {
  if (!embeddings) return undefined;
  const without = (why: string): undefined => void notes.push(`Only words were matched, not meaning. ${why}`);
  if (state.model === null) return without('The index was built without embeddings.');
  refuseOtherModel(state, path, embeddings.model);
  const vector = await embeddings
    .embed([query], AbortSignal.any([signal, AbortSignal.timeout(EMBEDDING_WAIT_MS)]))
    .then(
      ([first]) => first,
      (error: unknown) => without(clip(messageOf(error), 300)),
    );
  signal.throwIfAborted();
  if (vector) refuseOtherModel(state, path, embeddings.model, vector.length);
  return vector;
}

/** A model has to guess at tags, and an empty result alone would tell it that nothing is written on the subject. */
async function unknownTags(reader: IndexReader, tags: readonly string[]): Promise<string[]> {
  if (!tags.length) return [];
  const known = (await reader.all<{ tag: string }>('SELECT DISTINCT tag FROM tags')).map(({ tag }) => tag);
  const unknown = tags.filter((tag) => !known.includes(tag));
  if (unknown[0] === undefined) return [];
  const nearest = nearestFirst(unknown[0], known).slice(0, TAGS_IN_NOTE);
  return [
    `No document has the tags ${JSON.stringify(unknown)}. Tags in use, nearest first: ${JSON.stringify(nearest)}.`,
  ];
}
