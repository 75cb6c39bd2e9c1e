import { bm25 } from './bm25';
import { TAGGED_CHUNKS, toBlob } from './index-file';
import type { IndexReader } from './index-reader';

export interface Hit {
  path: string;
  position: number;
  content: string;
  title: string | null;
  heading: string | null;
  page: number | null;
  /** A JSON list. */
  tags: string;
  /** Higher is better. */
  score: number;
}

/** Reads the chunks that `scored` gives as `id` and `score`. */
function hitsOf(scored: string): string {
  return `SELECT path, position, content, title, heading, page, score,
      (SELECT json_group_array(tag) FROM tags WHERE tags.path = chunks.path) AS tags
    FROM (${scored}) CROSS JOIN chunks USING (id) CROSS JOIN documents USING (path)
    ORDER BY score DESC, path, position`;
}

const LISTED = hitsOf(`SELECT value ->> 'id' AS id, value ->> 'score' AS score FROM json_each(?)`);
const NEAREST = hitsOf(`SELECT id, 1 - vector_distance_cos(vector, ?1) AS score FROM chunks JOIN vectors USING (digest)
  WHERE ?2 = '[]' OR id IN (${TAGGED_CHUNKS}) ORDER BY score DESC LIMIT ?3`);
const ROUNDS = 3;

/** The best chunks by BM25, and how many share a term with the query. */
export async function rankByWords(
  reader: IndexReader,
  query: string,
  tags: readonly string[],
  limit: number,
): Promise<{ hits: Hit[]; total: number }> {
  for (let round = 1; ; round++) {
    const { best, total } = await bm25(reader, query, tags, limit);
    const hits = await reader.all<Hit>(LISTED, JSON.stringify(best));
    // A chunk is missing when an update replaced it between the two queries.
    if (hits.length === best.length || round === ROUNDS) return { hits, total };
  }
}

/** The nearest chunks by cosine, from a scan of every vector. */
export async function rankByMeaning(
  reader: IndexReader,
  vector: readonly number[],
  tags: readonly string[],
  limit: number,
): Promise<Hit[]> {
  const hits = await reader.all<Hit>(NEAREST, toBlob(vector), JSON.stringify(tags), limit);
  return hits.filter(({ score }) => score > 0);
}
