import { subscript, superscript } from './marks';
import type { Fragment } from './pdf-fragment';
import { readInOrder } from './pdf-order';
import { oneLine } from './reader';

export interface PdfTextItem {
  str: string;
  dir: string;
  width: number;
  hasEOL: boolean;
  transform: [number, number, number, number, number, number];
}

export interface PdfAnnotation {
  subtype: string;
  rect: [number, number, number, number];
  hidden?: boolean;
  password?: boolean;
  contentsObj?: { str: string };
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: string | string[] | null;
  checkBox?: boolean;
  exportValue?: string;
  radioButton?: boolean;
  buttonValue?: string;
  options?: { exportValue: string; displayValue: string }[];
}

/** A fragment in the making. Its parts are on the baseline, raised or lowered. */
type Run = Fragment & { parts: { text: string; mark?: (text: string) => string }[] };

/** The size that a form field's text is taken to have, in points. */
const FIELD_SIZE = 10;
const BRACKETS = /^[()[\]{}]+$/;
/** Ordering takes time that grows faster than the count. Only a drawing or a map has more. */
const MAX_ITEMS = 10_000;

export function pageText(items: PdfTextItem[], annotations: PdfAnnotation[]): string {
  const fields = annotations.flatMap(toField);
  const visible = items.filter(({ str }) => str.trim());
  // Text that runs leftwards or downwards keeps the order in which it was painted.
  if (visible.filter(({ dir }) => dir !== 'ltr').length * 2 > visible.length || visible.length > MAX_ITEMS)
    return [
      items.map(({ str, hasEOL }) => str + (hasEOL ? '\n' : '')).join(''),
      ...fields.map(({ text }) => text),
    ].join('\n');

  // Text at another angle, such as a watermark or a label in the margin, is laid out apart.
  const byAngle = new Map<number, Run[]>([[0, []]]);
  for (const [order, { str, width, transform }] of items.entries()) {
    const [a, b, c, d, e, f] = transform;
    const step = (Math.round((Math.atan2(b, a) * 6) / Math.PI) + 12) % 12;
    const [cos, sin] = [Math.cos((step * Math.PI) / 6), Math.sin((step * Math.PI) / 6)];
    const left = e * cos + f * sin;
    const runs = byAngle.get(step) ?? [];
    byAngle.set(step, runs);
    append(runs, { text: str, left, right: left + width, y: e * sin - f * cos, size: Math.hypot(c, d), order });
  }
  for (const field of fields) byAngle.get(0)?.push({ ...field, order: items.length, parts: [field] });
  return [...byAngle.values()]
    .map((runs) => readInOrder(runs.map(toFragment)))
    .filter(Boolean)
    .join('\n\n');
}

/** Gives text to the last run where it carries on that line, and else begins another run. */
function append(runs: Run[], next: Fragment): void {
  if (!next.text.trim()) return;
  const run = runs.at(-1);
  const size = Math.max(run?.size ?? 0, next.size);
  const gap = run ? (next.left - run.right) / size : 0;
  const rise = run ? (run.y - next.y) / size : 0;
  // The tall brackets of a formula touch their neighbours, but sit far off the baseline.
  const opensWithBracket = run?.parts.length === 1 && BRACKETS.test(run.parts[0]?.text ?? '');
  const maxRise = (opensWithBracket || BRACKETS.test(next.text)) && Math.abs(gap) < 0.4 ? 1.3 : 0.6;
  if (!run || Math.abs(rise) > maxRise || gap > 0.8 || gap < -0.9) {
    runs.push({ ...next, parts: [{ text: next.text }] });
    return;
  }
  const isSmall = !opensWithBracket && next.size < 0.85 * run.size && gap < 0.25;
  const mark = isSmall && rise > 0.2 ? superscript : isSmall && rise < -0.1 ? subscript : undefined;
  const text = gap > 0.1 && !mark ? ` ${next.text}` : next.text;
  const last = run.parts.at(-1);
  if (last && last.mark === mark) last.text += text;
  else run.parts.push({ text, mark });
  run.right = Math.max(run.right, next.right);
  if (next.size > run.size || opensWithBracket) Object.assign(run, { y: next.y, size: next.size });
}

const toFragment = ({ parts, ...run }: Run): Fragment => ({
  ...run,
  text: parts.map(({ text, mark }) => mark?.(text) ?? text).join(''),
});

/** A filled field as `[name: value]`, or text that was typed onto the page. */
function toField(annotation: PdfAnnotation): Omit<Fragment, 'order'>[] {
  const { subtype, rect, hidden, password, alternativeText, fieldName, contentsObj } = annotation;
  const value = subtype === 'Widget' && !hidden && !password && fieldValue(annotation);
  const text = value ? `[${alternativeText || fieldName}: ${value}]` : subtype === 'FreeText' && contentsObj?.str;
  if (!text) return [];
  const [left, bottom, right, top] = rect;
  // On the baseline of its first line, where its printed label is.
  const y = -Math.max((bottom + top - FIELD_SIZE * 0.7) / 2, top - FIELD_SIZE * 1.5);
  return [{ text: oneLine(text), left, right, y, size: FIELD_SIZE }];
}

function fieldValue({ fieldValue: value, options = [], ...button }: PdfAnnotation): string | undefined {
  if (button.checkBox) return value && value !== 'Off' && value === button.exportValue ? 'checked' : 'not checked';
  if (button.radioButton) return value && value === button.buttonValue ? `${value} (selected)` : 'not selected';
  const shown = (choice: string): string => options.find((one) => one.exportValue === choice)?.displayValue ?? choice;
  return [value ?? []].flat().map(shown).join(', ').trim();
}
