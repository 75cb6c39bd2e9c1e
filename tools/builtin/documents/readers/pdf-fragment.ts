/** A stretch of one line. `y` is its baseline and grows downwards. `order` is its turn in the painting. */
export interface Fragment {
  text: string;
  left: number;
  right: number;
  y: number;
  size: number;
  order: number;
}

export const byOrder = (a: Fragment, b: Fragment): number => a.order - b.order;
export const onOneLine = (a: Fragment, b: Fragment): boolean => Math.abs(a.y - b.y) < 0.5 * Math.min(a.size, b.size);
export const overlap = (a: Fragment, b: Fragment): boolean => a.left < b.right && b.left < a.right;
/** At the left, the right or the centre, as the lines of one cell are. */
export const areAligned = (a: Fragment, b: Fragment): boolean =>
  Math.abs(a.left - b.left) < a.size ||
  [a.right - b.right, a.left + a.right - b.left - b.right].some((offset) => Math.abs(offset) < 0.05 * a.size);
export const isWordy = ({ text }: Fragment): boolean =>
  (text.length >= 16 && text.split(' ').length >= 3) || /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}、。]{12}/u.test(text);
/** Whether the second line carries on a sentence of the first. */
export const wraps = (above: Fragment, below: Fragment): boolean =>
  above.text.includes(' ') && /^\p{Ll}/u.test(below.text);

export function toLines(fragments: Fragment[]): Fragment[][] {
  const lines: Fragment[][] = [];
  for (const fragment of fragments.toSorted((a, b) => a.y - b.y)) {
    const line = lines.at(-1);
    if (line && onOneLine(line[0] as Fragment, fragment)) line.push(fragment);
    else lines.push([fragment]);
  }
  return lines;
}
