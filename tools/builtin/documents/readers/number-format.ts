const DAYS_FROM_1900_TO_1904 = 1462;

export type NumberFormat = (value: number) => string;

/** Shows numbers as an Office format code does, but dates in ISO 8601. Nothing for a code that leaves them as they are. */
export function numberFormat(pattern: string | undefined, from1904: boolean): NumberFormat | undefined {
  const numfmt = require('numfmt') as typeof import('numfmt');
  if (!pattern || /^(?:general|@)$/i.test(pattern) || !numfmt.isValidFormat(pattern)) return undefined;
  const options = { throws: false, nbsp: false };
  const { year, month, day, hours, seconds } = numfmt.getFormatDateInfo(pattern);
  // The minutes of `mm:ss` are reported as a month.
  if (year || day || (month && !hours && !seconds)) {
    const iso = `yyyy-mm${day || !year ? '-dd' : ''}${hours ? ' hh:mm' : ''}${seconds ? ':ss' : ''}`;
    return (value) => numfmt.format(iso, value + (from1904 ? DAYS_FROM_1900_TO_1904 : 0), options);
  }
  return (value) => {
    const text = numfmt.format(pattern, value, options);
    // Some formats tell a negative number only by its colour.
    const losesSign = value < 0 && /[1-9]/.test(text) && text.trim() === numfmt.format(pattern, -value, options).trim();
    return losesSign ? `-${text.trim()}` : text;
  };
}
