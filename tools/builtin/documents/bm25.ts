import { setImmediate as yieldToLoop } from 'node:timers/promises';
import { terms } from '../../search/terms';
import { LENGTH_SPAN, TAGGED_CHUNKS } from './index-file';
import type { IndexReader } from './index-reader';

export interface Scored {
  id: number;
  score: number;
}

const K1 = 1.2;
const B = 0.75;

// They match most chunks, which costs time and says nothing of the subject.
const STOP_TERMS = new Set(
  terms(`a an the and or but if of in on at to for from by with as into about than is are was were be been do does did
    has have had can could would should it its this that these those there they their them he his she her i my we our
    you your what which who whom whose when where why how many much`),
);

/**
 * One statement, so that no update comes between its parts. A term lists a chunk once for each occurrence.
 * FTS5 only stores the lists: its own bm25() looks up each match's length, which takes several times as long.
 */
const POSTINGS = `
  SELECT chunks, length, (SELECT json_group_array(id) FROM (${TAGGED_CHUNKS})) AS tagged,
    (SELECT json_group_array((SELECT group_concat(doc) FROM occurrences WHERE term = value)) FROM json_each(?1)) AS ids
  FROM state`;

/** The best chunks, and how many share a term with the query. */
export async function bm25(
  reader: IndexReader,
  query: string,
  tags: readonly string[],
  limit: number,
): Promise<{ best: Scored[]; total: number }> {
  type Row = { chunks: number; length: number; tagged: string; ids: string };
  const [row] = await reader.all<Row>(POSTINGS, JSON.stringify(queryTerms(query)), JSON.stringify(tags));
  const { chunks, length, tagged, ids } = row as Row;
  const allowed = tags.length ? new Set<number>(JSON.parse(tagged)) : undefined;
  const scores = new Map<number, number>();
  for (const list of JSON.parse(ids) as (string | null)[]) {
    const found: number[] = JSON.parse(`[${list ?? ''}]`);
    const holders = found.reduce((count, id, i) => (id === found[i - 1] ? count : count + 1), 0);
    const idf = Math.log(1 + (chunks - holders + 0.5) / (holders + 0.5));
    for (let i = 0, times = 1; i < found.length; i += times) {
      const id = found[i] as number;
      for (times = 1; found[i + times] === id; ) times++;
      if (allowed?.has(id) === false) continue;
      const damping = K1 * (1 - B + (B * (id % LENGTH_SPAN) * chunks) / length);
      scores.set(id, (scores.get(id) ?? 0) + (idf * times) / (times + damping));
    }
    await yieldToLoop();
  }
  return { best: highest(scores, limit), total: scores.size };
}

function queryTerms(query: string): string[] {
  const all = [...new Set(terms(query))];
  const acronyms = /\p{Ll}/u.test(query) ? terms(query.match(/\b[A-Z]{2,}\b/g)?.join(' ') ?? '') : [];
  const telling = all.filter((term) => !STOP_TERMS.has(term) || acronyms.includes(term));
  return telling.length ? telling : all;
}

function highest(scores: ReadonlyMap<number, number>, limit: number): Scored[] {
  const best: Scored[] = [];
  scores.forEach((score, id) => {
    if (score <= (best[limit - 1]?.score ?? 0)) return;
    best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, { id, score });
    if (best.length > limit) best.pop();
  });
  return best;
}
