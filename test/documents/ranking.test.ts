import fc from 'fast-check';
import { collection } from './support';

/** BM25 by its definition, with each file as one chunk that also holds the file's name. */
function expectedScores(texts: string[][], query: string[]) {
  const average = texts.reduce((sum, words) => sum + words.length + 1, 0) / texts.length;
  const score = (words) =>
    [...new Set(query)].reduce((sum, term) => {
      const holders = texts.filter((other) => other.includes(term)).length;
      const times = words.filter((word) => word === term).length;
      const idf = Math.log(1 + (texts.length - holders + 0.5) / (holders + 0.5));
      return sum + (idf * times * 2.2) / (times + 1.2 * (0.25 + (0.75 * (words.length + 1)) / average));
    }, 0);
  return texts
    .map(score)
    .filter(Boolean)
    .sort((a, b) => b - a);
}

test('scores are BM25 over what the index holds now, whatever it held before', async () => {
  const word = fc.noBias(fc.nat(999)).map((n) => `w${Math.floor(60 ** (n / 1000))}x`);
  const text = (maxLength) => fc.array(word, { minLength: 1, maxLength, size: 'max' });
  const files = (texts) => Object.fromEntries(texts.map((words, i) => [`${i}.txt`, words.join(' ')]));
  const texts = fc.sample(text(40), { seed: 1, numRuns: 80 });
  const docs = collection(files(fc.sample(text(200), { seed: 2, numRuns: 50 })));
  await docs.update();
  docs.write(files(texts));
  expect(await docs.update()).toMatchObject({ updated: 50, chunks: 80 });
  await fc.assert(
    fc.asyncProperty(text(6), fc.integer({ min: 1, max: 20 }), async (query, top_k) => {
      const all = expectedScores(texts, query);
      const { results, total_found } = await docs.search({ query: query.join(' '), top_k });
      expect(total_found).toBe(all.length);
      const best = all.slice(0, top_k).map((score) => expect.closeTo(score / all[0], 2.9));
      expect(results.map(({ score }) => score)).toEqual(best);
    }),
    { seed: 1, numRuns: 50 },
  );
});
