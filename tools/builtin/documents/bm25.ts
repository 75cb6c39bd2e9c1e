import { setImmediate as yieldToLoop } from 'node:timers/promises';
import { isContentTerm } from '../../search/stop-words';
import { terms } from '../../search/terms';
import { LENGTH_SPAN, TAGGED_CHUNKS } from './index-file';
import type { IndexReader } from './index-reader';

export interface Ranking {
  best: { id: number; score: number }[];
  /** How many chunks share a term with the query. */
  total: number;
}

/** Chunks in order of id, with their scores so far. */
interface Sums {
  ids: Float64Array;
  scores: Float64Array;
}

/** Of the whole index. `length` counts terms. */
interface Totals {
  chunks: number;
  length: number;
}

const K1 = 1.2;
const B = 0.75;

/**
 * One statement, so that no update comes between its parts. A term lists a chunk once for each occurrence.
 * FTS5 only stores the lists: its own bm25() looks up each match's length, which takes several times as long.
 */
const POSTINGS = `
  SELECT chunks, length, (SELECT json_group_array(id) FROM (${TAGGED_CHUNKS})) AS tagged,
    (SELECT group_concat((SELECT group_concat(doc) FROM occurrences WHERE term = value), ' ') FROM json_each(?1)) AS lists
  FROM state`;

export async function bm25(
  reader: IndexReader,
  query: string,
  tags: readonly string[],
  limit: number,
): Promise<Ranking> {
  type Row = Totals & { tagged: string; lists: string | null };
  const [row] = await reader.all<Row>(POSTINGS, JSON.stringify(queryTerms(query)), JSON.stringify(tags));
  const { tagged, lists, ...totals } = row as Row;
  let sums: Sums = { ids: new Float64Array(), scores: new Float64Array() };
  // Short lists first, since each merge copies the sums so far.
  for (const list of lists?.split(' ').sort((a, b) => a.length - b.length) ?? []) {
    sums = addTerm(sums, JSON.parse(`[${list}]`), totals);
    await yieldToLoop();
  }
  return highest(sums, tags.length ? new Set<number>(JSON.parse(tagged)) : undefined, limit);
}

/** Merges a term's occurrences, which are in order of id too. That is several times as fast as adding into a Map. */
function addTerm(sums: Sums, found: readonly number[], { chunks, length }: Totals): Sums {
  let holders = 0;
  for (let i = 0; i < found.length; i++) if (i === 0 || found[i] !== found[i - 1]) holders++;
  const idf = Math.log(1 + (chunks - holders + 0.5) / (holders + 0.5));
  const ids = new Float64Array(sums.ids.length + holders);
  const scores = new Float64Array(ids.length);
  let size = 0;
  for (let old = 0, next = 0; old < sums.ids.length || next < found.length; size++) {
    const summed = old < sums.ids.length ? (sums.ids[old] as number) : Infinity;
    const id = next < found.length ? Math.min(summed, found[next] as number) : summed;
    const before = summed === id ? (sums.scores[old++] as number) : 0;
    let times = 0;
    for (; next < found.length && found[next] === id; next++) times++;
    ids[size] = id;
    scores[size] = before + (idf * times) / (times + K1 * (1 - B + (B * (id & (LENGTH_SPAN - 1)) * chunks) / length));
  }
  return { ids: ids.subarray(0, size), scores: scores.subarray(0, size) };
}

function queryTerms(query: string): string[] {
  const all = [...new Set(terms(query))];
  const acronyms = /\p{Ll}/u.test(query) ? terms(query.match(/\b[A-Z]{2,}\b/g)?.join(' ') ?? '') : [];
  const telling = all.filter((term) => isContentTerm(term) || acronyms.includes(term));
  return telling.length ? telling : all;
}

function highest({ ids, scores }: Sums, allowed: ReadonlySet<number> | undefined, limit: number): Ranking {
  const best: Ranking['best'] = [];
  let total = 0;
  for (let i = 0; i < ids.length; i++) {
    const id = ids[i] as number;
    const score = scores[i] as number;
    if (allowed?.has(id) === false) continue;
    total++;
    if (score <= (best[limit - 1]?.score ?? 0)) continue;
    best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, { id, score });
    if (best.length > limit) best.pop();
  }
  return { best, total };
}
