// Finds the numbers in JSON text that `JSON.parse` would change.

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Past the safe range, a whole number with more digits than this is an id, and not a round quantity such as 10^18. */
const ROUND_DIGITS = 12;

const digitsOf = (decimal: string): string => decimal.replace(/e.*|\D/gi, '').replace(/^0+|(?<!0)0+$/g, '');

/** Whether a JavaScript number can be trusted to keep every digit of `decimal`. */
export function isExact(decimal: string): boolean {
  const number = Number(decimal);
  if (/^-?\d+$/.test(decimal)) return Number.isSafeInteger(number);
  return decimal.trim() !== '' && Number.isFinite(number) && digitsOf(decimal) === digitsOf(String(number));
}

/** Valid JSON text, with each number that is not exact replaced by what `replace` makes of it. */
export function replaceInexact(json: string, replace: (decimal: string) => string): string {
  return json.replace(STRING_OR_NUMBER, (token) => (token.startsWith('"') || isExact(token) ? token : replace(token)));
}

/** The numbers in valid JSON text that are not exact. */
export function inexactNumbers(json: string): string[] {
  const found: string[] = [];
  replaceInexact(json, (decimal) => {
    found.push(decimal);
    return '';
  });
  return found;
}

/**
 * Advice for a model whose JSON holds a number that would become another: one that is infinite, or whole and rounded.
 * A long number that happens to be exact counts too, since an SDK may have rounded it already.
 */
export function numberFault(json: string): string | undefined {
  for (const decimal of inexactNumbers(json)) {
    if (!Number.isFinite(Number(decimal))) return 'A number is too large to represent.';
    const [, fraction = '', exponent = '0'] = /^-?\d+(?:\.(\d+))?(?:e(.+))?$/i.exec(decimal) ?? [];
    const isWhole = !/[1-9]/.test(fraction.slice(Math.max(0, Number(exponent))));
    if (isWhole && Math.abs(Number(decimal)) > Number.MAX_SAFE_INTEGER && digitsOf(decimal).length > ROUND_DIGITS)
      return `A whole number above ${Number.MAX_SAFE_INTEGER} would be rounded to another. Write it as a string, in quotes, with its exact digits.`;
  }
  return undefined;
}
