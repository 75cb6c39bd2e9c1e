import { terms } from '../../search/terms';
import { toBlob } from './index-file';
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

// They match most chunks, which costs time and says nothing of the subject.
const STOP_TERMS = new Set(
  terms(`a an the and or but if of in on at to for from by with as into about than is are was were be been do does did
    has have had can could would should it its this that these those there they their them he his she her i my we our
    you your what which who whom whose when where why how many much`),
);

/** Each term is quoted, so that nothing in a query is FTS5 syntax. */
function matchAny(query: string): string {
  const all = [...new Set(terms(query))];
  const acronyms = /\p{Ll}/u.test(query) ? terms(query.match(/\b[A-Z]{2,}\b/g)?.join(' ') ?? '') : [];
  const telling = all.filter((term) => !STOP_TERMS.has(term) || acronyms.includes(term));
  return (telling.length ? telling : all).map((term) => `"${term}"`).join(' OR ');
}

/** ?2 is a JSON list of tags, of which a chunk needs one. The plus keeps SQLite from searching once for each id. */
function tagged(id: string): string {
  return `(?2 = '[]' OR +${id} IN (
    SELECT id FROM chunks WHERE path IN (SELECT path FROM tags WHERE tag IN (SELECT value FROM json_each(?2)))))`;
}

/** One statement ranks and reads, so that no update can come between the two. */
function best(scored: string): string {
  return `SELECT path, position, content, title, heading, page, score,
      (SELECT json_group_array(tag) FROM tags WHERE tags.path = chunks.path) AS tags
    FROM (${scored} ORDER BY score DESC LIMIT ?3) CROSS JOIN chunks USING (id) CROSS JOIN documents USING (path)
    ORDER BY score DESC, path, position`;
}

const MATCHES = `FROM chunk_terms WHERE chunk_terms MATCH ?1 AND ${tagged('rowid')}`;
const LEXICAL = best(`SELECT rowid AS id, -bm25(chunk_terms) AS score ${MATCHES}`);
const SEMANTIC = best(`SELECT id, 1 - vector_distance_cos(vector, ?1) AS score
  FROM chunks JOIN vectors USING (digest) WHERE ${tagged('id')}`);

/** The best chunks by BM25, and how many share a term with the query. */
export async function rankByWords(
  reader: IndexReader,
  query: string,
  tags: readonly string[],
  limit: number,
): Promise<{ hits: Hit[]; total: number }> {
  const match = matchAny(query);
  if (!match) return { hits: [], total: 0 };
  const hits = await reader.all<Hit>(LEXICAL, match, JSON.stringify(tags), limit);
  if (hits.length < limit) return { hits, total: hits.length };
  const [row] = await reader.all<{ total: number }>(`SELECT count(*) AS total ${MATCHES}`, match, JSON.stringify(tags));
  return { hits, total: row?.total ?? 0 };
}

/** The nearest chunks by cosine, from a scan of every vector. */
export async function rankByMeaning(
  reader: IndexReader,
  vector: readonly number[],
  tags: readonly string[],
  limit: number,
): Promise<Hit[]> {
  const hits = await reader.all<Hit>(SEMANTIC, toBlob(vector), JSON.stringify(tags), limit);
  return hits.filter(({ score }) => score > 0);
}
