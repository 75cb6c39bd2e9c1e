// The usual constants of BM25.
const SATURATION = 1.2;
const LENGTH_EFFECT = 0.75;

export interface Bm25 {
  /** Pairs of a term and a document. */
  size: number;
  /** One score a document, 0 where it has none of the terms. */
  scores(terms: Iterable<string>): Float64Array;
}

/** BM25F. Each document is a list of fields, each a list of terms, so that a long schema does not dilute a name. */
export function bm25(documents: readonly string[][][], fieldWeights: readonly number[]): Bm25 {
  const frequencies = new Map<string, Map<number, number>>();
  for (const [field, weight] of fieldWeights.entries()) {
    const texts = documents.map((fields) => fields[field] ?? []);
    const meanLength = texts.reduce((sum, { length }) => sum + length, 0) / texts.length;
    for (const [document, text] of texts.entries()) {
      const share = weight / (1 - LENGTH_EFFECT + (LENGTH_EFFECT * text.length) / meanLength);
      for (const term of text) {
        const holders = frequencies.get(term) ?? new Map<number, number>();
        frequencies.set(term, holders.set(document, (holders.get(document) ?? 0) + share));
      }
    }
  }

  // Each list alternates a document and its score.
  const postings = new Map<string, Float32Array>();
  const count = documents.length;
  let size = 0;
  for (const [term, holders] of frequencies) {
    const rarity = Math.log(1 + (count - holders.size + 0.5) / (holders.size + 0.5));
    const list = new Float32Array(2 * holders.size);
    let at = 0;
    for (const [document, frequency] of holders) {
      list[at++] = document;
      list[at++] = (rarity * frequency) / (frequency + SATURATION);
    }
    postings.set(term, list);
    size += holders.size;
  }
  return { size, scores: scorer(postings, count) };
}

// Apart from `bm25`, so that the closure keeps only the postings alive.
function scorer(postings: Map<string, Float32Array>, count: number): Bm25['scores'] {
  return (terms) => {
    const scores = new Float64Array(count);
    for (const term of new Set(terms)) {
      const list = postings.get(term) ?? [];
      for (let at = 0; at < list.length; at += 2) {
        const document = list[at] as number;
        scores[document] = (scores[document] as number) + (list[at + 1] as number);
      }
    }
    return scores;
  };
}
