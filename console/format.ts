const COMPACT = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });
const UNITS = [
  [86_400_000, 'd'],
  [3_600_000, 'h'],
  [60_000, 'min'],
  [1000, 's'],
] as const;

export const formatNumber = (amount: number): string => amount.toLocaleString('en-US');
export const formatCompact = (amount: number): string => COMPACT.format(amount);

export function formatDollars(dollars: number | null | undefined): string {
  if (dollars === null) return 'unknown';
  return dollars === undefined ? '–' : `$${dollars.toFixed(dollars >= 1 || dollars === 0 ? 2 : 4)}`;
}

export function formatMs(ms: number): string {
  const [size, unit] = UNITS.find(([size]) => ms >= size) ?? [1, 'ms'];
  const amount = ms / size;
  return `${amount < 10 && size > 1 ? +amount.toFixed(1) : Math.round(amount)} ${unit}`;
}

/** Such as `3 min ago` or `in 2 h`. */
export function formatRelative(time: number, now: number): string {
  const distance = Math.abs(now - time);
  if (distance < 60_000) return time > now + 10_000 ? 'in under a minute' : 'just now';
  const [size, unit] = UNITS.find(([size]) => distance >= size) ?? UNITS[2];
  return time > now ? `in ${Math.round(distance / size)} ${unit}` : `${Math.floor(distance / size)} ${unit} ago`;
}

/** `VALIDATION_FAILED` becomes `Validation failed`. */
export function sentenceCase(code: string): string {
  return code.charAt(0).toUpperCase() + code.slice(1).toLowerCase().replaceAll('_', ' ');
}

/** Spells out the characters that hide or reorder text, so that a person approves what they read. JSON stays valid. */
export function revealHidden(text: string): string {
  return text.replace(/[\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu, (hidden) =>
    hidden.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );
}

/** The value, or `undefined` where the text is no JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
