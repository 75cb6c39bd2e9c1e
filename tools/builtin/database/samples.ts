import type { Cell } from './engine';

/** What a column's text looks like. A table imported from CSV keeps its numbers and dates as text. */
export interface Sample {
  /** Whether any cell is stored as text, if only an empty one. */
  hasText: boolean;
  /** Whether at least half of the texts that are not blank are plain numbers. */
  holdsNumbers: boolean;
  /** Whether a number has a point or an exponent. Digits alone may be a code, such as a zip code. */
  hasDecimals: boolean;
  notNumber?: string;
  notDate?: string;
  /** An amount with a currency or separators, or a date in a local form. */
  formatted?: string;
}

export const SAMPLE_ROWS = 10_000;
export const SAMPLE_CHARS = 60;

/** The numbers that both engines read alike. JavaScript and PostgreSQL share this syntax. */
export const PLAIN_NUMBER = '^ *([+-]?(?:[0-9]+(?:[.][0-9]*)?|[.][0-9]+)(?:[eE][+-]?[0-9]{1,3})?) *$';
const plainNumber = new RegExp(PLAIN_NUMBER);

const FORMATTED = /^(?:[A-Z]{3} )?[^\p{L}\d]*\d\P{L}*(?: [A-Z]{3})?$/u;
const ISO_DATE = /^\d{4}-\d\d-\d\d/;

export const isPlainNumber = (text: string): boolean => plainNumber.test(text);

export function toSample(cells: Cell[]): Sample {
  const texts = cells.filter((cell) => typeof cell === 'string');
  const filled = texts.filter((text) => text.trim());
  const numbers = filled.filter(isPlainNumber);
  return {
    hasText: texts.length > 0,
    holdsNumbers: numbers.length > 0 && numbers.length * 2 >= filled.length,
    hasDecimals: numbers.some((text) => /[.e]/i.test(text)),
    notNumber: filled.find((text) => !isPlainNumber(text)),
    notDate: filled.find((text) => !ISO_DATE.test(text)),
    formatted: filled.find((text) => FORMATTED.test(text) && !isPlainNumber(text) && !ISO_DATE.test(text)),
  };
}
