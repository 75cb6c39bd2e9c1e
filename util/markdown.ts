import { clip } from '../contracts/rules/text';

/** `text` on one line, as the Temporal UI will show it literally. A code span is the one place that it never links. */
export function markdownText(text: string, max: number): string {
  const line = clip(
    text
      .slice(0, 4 * max)
      .replace(/[\s\p{Cc}]+/gu, ' ')
      // These would reorder the text around them, and an approver would read other arguments than those that run.
      .replace(/\p{Bidi_Control}/gu, '\ufffd')
      .trim(),
    max,
  );
  // Plain sentences stay as they are, unless one starts like a numbered list.
  if (/^(?!\d+\.)[\p{L}\p{N}][\p{L}\p{N} ,;?!'"%…-]*(\.( [\p{L}\p{N} ,;?!'"%…-]+)?)*$/u.test(line)) return line;
  const longest = Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longest + 1);
  return `${fence} ${line} ${fence}`;
}

/** A run's one-line summary. Temporal allows 400 bytes, encryption included. */
export function runSummary(task: string): string {
  return markdownText(task, 80);
}
