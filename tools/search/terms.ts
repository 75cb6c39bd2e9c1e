import { stem } from 'porter2';

// Scripts that join words without spaces, or particles to words (Hangul). U+30FC is the long vowel of both kanas.
const UNSPACED =
  '[\\p{sc=Han}\\p{sc=Hira}\\p{sc=Kana}\\u30fc\\p{sc=Hang}\\p{sc=Thai}\\p{sc=Laoo}\\p{sc=Khmr}\\p{sc=Mymr}]';
const RUNS = new RegExp(`((?:${UNSPACED}\\p{M}*)+)|(?:(?!${UNSPACED})[\\p{L}\\p{N}]\\p{M}*)+`, 'gu');
// Marks that writers often leave out: accents, Hebrew points and Arabic vowels. Indic and Thai marks are vowels, and stay.
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u0655\p{DI}]|\u0640/gu;
const CONTRACTION = /(?<=\p{L})['’](?:s|t|d|m|re|ve|ll)(?![\p{L}\p{N}])/gu;
const MAX_TERM_CHARS = 64;

/**
 * The search terms of a text, in order and with repeats. Each holds only letters, digits and marks.
 * Document indexes store them, so a change here, or of the stemmer's version, needs a new index format.
 */
export function terms(text: string): string[] {
  const found: string[] = [];
  for (const [run, unspaced] of fold(text).matchAll(RUNS)) {
    if (unspaced) for (const gram of grams(run)) found.push(gram);
    else found.push(/^[a-z]{3,64}$/.test(run) ? stem(run) : run.slice(0, MAX_TERM_CHARS).replace(/\p{Cs}$/u, ''));
  }
  return found;
}

function fold(text: string): string {
  // A zero-width space parts words in Thai and Khmer. The trip through upper case makes ß and ss one spelling.
  const lower = text.replaceAll('\u200b', ' ').normalize('NFKD').toLowerCase().toUpperCase().toLowerCase();
  return lower.replace(OPTIONAL_MARKS, '').normalize('NFC').replace(CONTRACTION, '');
}

/** Overlapping pairs of characters. `Intl.Segmenter` would find words, but other ones with each ICU release. */
function* grams(run: string): Generator<string> {
  const characters = run.match(/[\p{L}\p{N}]\p{M}{0,8}/gu) ?? [];
  for (const [i, character] of characters.entries()) {
    // One ideograph or Hangul syllable can be a whole word.
    if (characters.length === 1 || /[\p{sc=Han}\p{sc=Hang}]/u.test(character)) yield character;
    if (i + 1 < characters.length) yield character + characters[i + 1];
  }
}
