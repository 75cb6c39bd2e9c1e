import type { ToolSummary } from '../../contracts/wire/plan';
import { isContentTerm } from '../search/stop-words';
import { type Bm25, bm25 } from './bm25';
import { namedFirst } from './names';
import { perCatalog } from './per-catalog';
import type { Router } from './router';
import { bothEnds, schemaText, valueKinds, words } from './words';

/** Of a tool's name, its description and its parameters. */
const FIELD_WEIGHTS = [2, 1, 0.5];
const FRAGMENT_CHARS = 4;
const QUERY_CHARS = 20_000;
// Stop words never make a match, but they do part `light_on` from `light_off`.
const STOP_WORD_WEIGHT = 0.05;
const FEEDBACK_TOOLS = 3;
const FEEDBACK_WEIGHT = 0.5;
const BYTES_PER_POSTING = 40;

interface Index {
  byWord: Bm25;
  byFragment: Bm25;
  bytes: number;
}

/**
 * Ranks tools by the words, and parts of words, that they share with the query. It needs no model and no network.
 *
 * - It scores names, descriptions and parameters with BM25F, over words and their four-letter parts. It splits
 *   camelCase, stems English and ignores case and accents. Chinese, Japanese, Korean and Thai are matched by pairs.
 * - A URL, email address, date or time counts as that word too. The names of the three best matches lend their words at
 *   half weight. Of a long query it reads the first and last 10,000 characters.
 * - A tool that matches nothing is left out, so there can be fewer than `k`.
 * - It keeps the indexes of up to 64 catalogs, in about 64 MiB. Do not change a tool in place after it was ranked.
 */
export function lexicalRouter(): Router {
  const indexOf = perCatalog(buildIndex);
  return {
    async rank(text, tools, k) {
      const { byWord, byFragment } = await indexOf(tools);
      const query = bothEnds(text, QUERY_CHARS);
      const all = words(`${query} ${valueKinds(query)}`);
      const whole = scaled(byWord.scores(all.filter(isContentTerm)));
      const partial = scaled(byFragment.scores(fragments(all)));
      const filler = scaled(byWord.scores(all.filter((word) => !isContentTerm(word))));
      const direct = (i: number): number => whole(i) + partial(i);
      const kin = scaled(byWord.scores(feedback(tools, direct)));
      const ranked = tools
        .map(({ name }, i) => ({
          name,
          score: direct(i) + FEEDBACK_WEIGHT * kin(i),
          nudge: STOP_WORD_WEIGHT * filler(i),
        }))
        .filter(({ score }) => score > 0)
        .sort((a, b) => b.score + b.nudge - a.score - a.nudge)
        .map(({ name }) => name);
      return namedFirst(query, tools, ranked, k);
    },
  };
}

/** The words in the best matches' names, which lead to tools for the same job that say it in other words. */
function feedback(tools: readonly ToolSummary[], score: (tool: number) => number): string[] {
  return tools
    .map((tool, i) => ({ tool, score: score(i) }))
    .filter((match) => match.score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, FEEDBACK_TOOLS)
    .flatMap(({ tool }) => words(tool.name))
    .filter(isContentTerm);
}

function buildIndex(tools: readonly ToolSummary[]): Index {
  const documents = tools.map((tool) => [tool.name, tool.description, schemaText(tool.inputSchema)].map(words));
  const byWord = bm25(documents, FIELD_WEIGHTS);
  const byFragment = bm25(
    documents.map((fields) => fields.map(fragments)),
    FIELD_WEIGHTS,
  );
  return { byWord, byFragment, bytes: (byWord.size + byFragment.size) * BYTES_PER_POSTING };
}

/** Overlapping parts of words. They match through typos, run-together names and endings that no stemmer removed. */
function fragments(all: string[]): string[] {
  const found: string[] = [];
  for (const word of all.filter(isContentTerm)) {
    const padded = ` ${word} `;
    for (let end = FRAGMENT_CHARS; end <= padded.length; end++) found.push(padded.slice(end - FRAGMENT_CHARS, end));
  }
  return found;
}

/** Each score as a share of the best, so that words and fragments count alike. */
function scaled(scores: Float64Array): (document: number) => number {
  const best = scores.reduce((a, b) => Math.max(a, b), 0) || 1;
  return (document) => (scores[document] ?? 0) / best;
}
