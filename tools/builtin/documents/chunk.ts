import { clip } from '../../../contracts/text';

export interface Passage {
  content: string;
  /** The headings above it, outermost first, as `Limits > Bursts`. */
  heading?: string;
  page?: number;
}

/** About 350 tokens of English, which fits the window of small embedding models. */
const MAX_CHARS = 1500;
const MIN_CHARS = 300;
const MAX_HEADING_CHARS = 150;
/** Best first: a paragraph, a sentence, a line, a word. */
const BREAKS = [/\n[ \t]*\n/g, /[.!?]["'”’)]?\s|[。！？]/g, /\n/g, /\s/g];

/** Cuts text into chunks at the best break that each one offers. Only white space is lost. */
export function splitText(text: string): string[] {
  const chunks: string[] = [];
  for (let rest = text.trim(); rest; ) {
    const end = rest.length <= MAX_CHARS ? rest.length : breakIn(rest.slice(0, MAX_CHARS));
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

/** Cuts Markdown into chunks that never span two sections. A heading with no text of its own joins the next. */
export function splitSections(markdown: string): Passage[] {
  const lines = markdown.split('\n');
  const passages: Passage[] = [];
  let outline: Heading[] = [];
  let start = 0;
  let bodyStart = 0;
  function endSection(end: number): void {
    const heading = outline.map(({ text }) => text).join(' > ') || undefined;
    for (const content of splitText(lines.slice(start, end).join('\n'))) passages.push({ content, heading });
    start = end;
  }
  for (const next of headingsIn(lines)) {
    if (lines.slice(bodyStart, next.line).some((line) => line.trim())) endSection(next.line);
    outline = [...outline.filter(({ level }) => level < next.level), next];
    bodyStart = next.end;
  }
  endSection(lines.length);
  return passages;
}

interface Heading {
  text: string;
  level: number;
  line: number;
  end: number;
}

function* headingsIn(lines: readonly string[]): Generator<Heading> {
  let openFence: string | undefined;
  for (const [i, line] of lines.entries()) {
    const [, fence, info] = /^[ \t]*(`{3,}(?!.*`)|~{3,})(.*)/.exec(line.slice(0, MAX_CHARS)) ?? [];
    if (openFence || fence) {
      if (!openFence) openFence = fence;
      else if (fence?.startsWith(openFence) && !info?.trim()) openFence = undefined;
      continue;
    }
    const [, hashes, title = line] = /^ {0,3}(#{1,6})[ \t](.*)/.exec(line) ?? [];
    const underline = !lines[i - 1]?.trim() && /^ {0,3}(=+|-{2,})[ \t]*$/.exec(lines[i + 1] ?? '')?.[1];
    const text = clip(title.trim(), MAX_HEADING_CHARS).replace(/\s+#+$/, '');
    if (text && hashes) yield { text, level: hashes.length, line: i, end: i + 1 };
    else if (text && underline) yield { text, level: underline[0] === '=' ? 1 : 2, line: i, end: i + 2 };
  }
}
