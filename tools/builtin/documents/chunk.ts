import { clip } from '../../../contracts/rules/text';
import { splitAroundTables } from './split-tables';
import { MAX_CHARS } from './split-text';

export interface Passage {
  content: string;
  /** The headings above it, outermost first, as `Limits > Bursts`. */
  heading?: string;
  page?: number;
}

const MAX_HEADING_CHARS = 150;
/** What editors leave on a line that shows nothing. */
const FILLER =
  /&(?:nbsp|ensp|emsp|numsp|thinsp|hairsp|zwn?j|shy|ZeroWidthSpace|#0*(?:160|32|819[2-9]|820[0-5]|8239|65279)|#x0*(?:a0|20|200[\da-d]|202f|feff));|<\/?(?:br|p|div|span) ?\/?>/gi;
/** Rules, empty bullets and cells, tags that hold nothing, and comments, which do not make a section worth a chunk. */
const DECORATION =
  /[\s*_>|+\\-]|<!--(?:(?!<!--).)*?-->|<\/?(?:a|b|i|u|em|strong|font|p|div|span|br|hr)(?: [^<>]*)?\/?>/gis;

/**
 * Cuts Markdown into chunks that never span two sections. A heading with no text of its own joins the next section, or
 * the last one at the end. Headings alone give no chunk.
 */
export function splitSections(markdown: string): Passage[] {
  const written = markdown.split('\n');
  const isCode = fencedLines(written);
  const lines = written.map((line, i) => (isCode[i] || line.replace(FILLER, '').trim() ? line : ''));
  const passages: Passage[] = [];
  let outline: Heading[] = [];
  let start = 0;
  let bodyStart = 0;
  function hasBody(end: number): boolean {
    const body = lines.slice(bodyStart, end).join('\n').trim();
    return body.length > MAX_CHARS || !!body.replace(FILLER, '').replace(DECORATION, '');
  }
  function endSection(end: number): void {
    const heading = outline.map(({ text }) => text).join(' > ') || undefined;
    for (const content of splitAroundTables(lines.slice(start, end), isCode.slice(start, end)))
      passages.push({ content, heading });
    start = end;
  }
  for (const next of headingsIn(lines, isCode)) {
    if (hasBody(next.line)) endSection(next.line);
    outline = [...outline.filter(({ level }) => level < next.level), next];
    bodyStart = next.end;
  }
  const last = passages.at(-1);
  if (hasBody(lines.length) || (!last && lines.slice(bodyStart).some((line) => line.trim()))) endSection(lines.length);
  else if (last) {
    const joined = `${last.content}\n\n${lines.slice(start).join('\n').trim()}`;
    if (joined.length <= MAX_CHARS) last.content = joined;
  }
  return passages;
}

/** For each line, whether it belongs to a fenced block of code. */
function fencedLines(lines: readonly string[]): boolean[] {
  let openFence: string | undefined;
  return lines.map((line) => {
    const [, fence, info] = /^[ \t]*(`{3,}(?!.*`)|~{3,})(.*)/.exec(line.slice(0, MAX_CHARS)) ?? [];
    if (!openFence && !fence) return false;
    if (!openFence) openFence = fence;
    else if (fence?.startsWith(openFence) && !info?.trim()) openFence = undefined;
    return true;
  });
}

interface Heading {
  text: string;
  level: number;
  line: number;
  end: number;
}

function* headingsIn(lines: readonly string[], isCode: readonly boolean[]): Generator<Heading> {
  for (const [i, line] of lines.entries()) {
    if (isCode[i]) continue;
    const [, hashes, title = line] = /^ {0,3}(#{1,6})[ \t](.*)/.exec(line) ?? [];
    const underline = !lines[i - 1]?.trim() && /^ {0,3}(=+|-{2,})[ \t]*$/.exec(lines[i + 1] ?? '')?.[1];
    const text = clip(title.trim(), MAX_HEADING_CHARS).replace(/\s+#+$/, '');
    if (text && hashes) yield { text, level: hashes.length, line: i, end: i + 1 };
    else if (text && underline) yield { text, level: underline[0] === '=' ? 1 : 2, line: i, end: i + 2 };
  }
}
