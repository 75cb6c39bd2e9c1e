/** About 350 tokens of English, which fits the window of small embedding models. */
export const MAX_CHARS = 1500;
const MIN_CHARS = 300;
/** Best first: a paragraph, a sentence, a line, a word. */
const BREAKS = [/\n[ \t]*\n/g, /[.!?]["'”’)]?\s|[。！？]/g, /\n/g, /\s/g];

/** Cuts text into chunks at the best break that each one offers. Only white space is lost. */
export function splitText(text: string, maxChars: number = MAX_CHARS): string[] {
  const chunks: string[] = [];
  for (let rest = text.trim(); rest; ) {
    const end = rest.length <= maxChars ? rest.length : breakIn(rest.slice(0, maxChars));
    chunks.push(rest.slice(0, end).trimEnd());
    rest = rest.slice(end).trimStart();
  }
  return chunks;
}

function breakIn(window: string): number {
  for (const pattern of BREAKS) {
    const last = [...window.matchAll(pattern)].at(-1);
    if (last && last.index >= MIN_CHARS) return last.index + last[0].length;
  }
  return /[\ud800-\udbff]$/.test(window) ? window.length - 1 : window.length;
}
