import { deleted, subscript, superscript } from './marks';
import { type NumberFormat, numberFormat } from './number-format';
import { find, findAll, isOn, type XmlNode } from './office-xml';
import type { Warn } from './reader';

interface Workbook {
  strings: string[];
  styles?: XmlNode;
  from1904: boolean;
  /** Whether it asks to be calculated when it is opened. Programs that write such files give each formula the result 0. */
  isUncalculated: boolean;
}

export type CellReader = (cell: XmlNode) => string;

/** The formats that a workbook names by number alone. Those for money show the reader's own currency, so have none here. */
const BUILT_IN: [ids: number[], pattern: string][] = [
  [[1], '0'],
  [[2], '0.00'],
  [[3, 5, 6, 37, 38, 41, 42], '#,##0'],
  [[4, 7, 8, 39, 40, 43, 44], '#,##0.00'],
  [[9], '0%'],
  [[10], '0.00%'],
  [[11, 48], '0.00E+00'],
  [[14, 15, 16, 17, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58], 'yyyy-mm-dd'],
  [[18, 20, 32], 'hh:mm'],
  [[19, 21, 33], 'hh:mm:ss'],
  [[22], 'yyyy-mm-dd hh:mm'],
  [[45, 47], 'mm:ss'],
  [[46], '[h]:mm:ss'],
];

const isStruck = (font: XmlNode | undefined): boolean => {
  const strike = find(font, 'strike');
  return !!strike && isOn(strike.attributes.val ?? '1');
};

/** The text of a string, without its phonetic guides. */
export function richText(node: XmlNode): string {
  const parts = node.children.map((child) => {
    if (child.name !== 'r') return child.name === 't' ? child.text : '';
    const text = find(child, 't')?.text ?? '';
    const position = find(child, 'vertAlign')?.attributes.val;
    if (position === 'superscript') return superscript(text);
    if (position === 'subscript') return subscript(text);
    return isStruck(child) ? deleted(text) : text;
  });
  return parts
    .join('')
    .replace(/_x([\dA-F]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** Reads a cell as Excel shows it, with a formula's saved result. Dates are ISO 8601, which has one reading. */
export function cellReader({ strings, styles, from1904, isUncalculated }: Workbook, warn: Warn): CellReader {
  const patterns = new Map(BUILT_IN.flatMap(([ids, pattern]) => ids.map((id) => [String(id), pattern])));
  for (const { attributes } of findAll(find(styles, 'numFmts'), 'numFmt'))
    patterns.set(attributes.numFmtId ?? '', attributes.formatCode ?? '');
  const fonts = findAll(find(styles, 'fonts'), 'font');
  const formats = findAll(find(styles, 'cellXfs'), 'xf').map(({ attributes }) => ({
    show: numberFormat(patterns.get(attributes.numFmtId ?? ''), from1904),
    struck: isStruck(fonts[Number(attributes.fontId)]),
  }));

  function readValue(cell: XmlNode, show?: NumberFormat): string {
    const { t: type = 'n' } = cell.attributes;
    const inline = find(cell, 'is');
    if (inline) return richText(inline);
    const value = find(cell, 'v')?.text;
    const formula = find(cell, 'f');
    if (formula && (value === undefined || (!value && type !== 'str') || (isUncalculated && value === '0'))) {
      warn('Some formulas have no saved result, and were indexed as formulas. Open the workbook and save it again.');
      return `=${formula.text}`;
    }
    if (!value) return '';
    if (type === 's') return strings[Number(value)] ?? '';
    if (type === 'b') return isOn(value) ? 'TRUE' : 'FALSE';
    if (type === 'd') return value.replace(/T00:00:00(?:\.0+)?Z?$/, '');
    if (type !== 'n' || !Number.isFinite(Number(value))) return value;
    if (show) return show(Number(value));
    // Excel keeps 15 digits, and shows 0.30000000000000004 as 0.3.
    return /^-?\d+$/.test(value) ? value : String(Number(Number(value).toPrecision(15)));
  }

  return (cell) => {
    const format = formats[Number(cell.attributes.s ?? 0)];
    const text = readValue(cell, format?.show);
    return format?.struck ? deleted(text) : text;
  };
}
