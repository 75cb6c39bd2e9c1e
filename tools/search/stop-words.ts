import { terms } from './terms';

// The package ships CommonJS, but types for ES modules alone.
const { stopwords } = require('@orama/stopwords/english') as { stopwords: string[] };

const STOP_TERMS = new Set(terms(`a ${stopwords.join(' ')}`));

/** False for a term such as "the", which most texts have and which says nothing of their subject. */
export function isContentTerm(term: string): boolean {
  return !STOP_TERMS.has(term);
}
