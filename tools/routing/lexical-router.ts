import { terms } from '../search/terms';
import type { Router } from './router';

/** Ranks tools by the words that they share with the query. It needs no model and no network. */
export function lexicalRouter(): Router {
  return {
    async rank(query, tools, k) {
      const wanted = new Set(terms(query));
      return tools
        .map(({ name, description }) => {
          const own = new Set(terms(`${name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')} ${description}`));
          return { name, score: [...own].filter((term) => wanted.has(term)).length + (query === name ? 1e6 : 0) };
        })
        .filter(({ score }) => score > 0)
        .sort((a, b) => b.score - a.score)
        .slice(0, k)
        .map(({ name }) => name);
    },
  };
}
