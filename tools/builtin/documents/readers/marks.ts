// Plain text for formatting that carries meaning. Without it, 10³ reads as 103, and a struck price as a current one.

const grouped = (text: string): string => (/^(?:[+−-]?\d+|\p{L}|\[.*\]|\(.*\))$/u.test(text) ? text : `(${text})`);

/** Marks what lies between a text's outer spaces. */
function marking(mark: (core: string) => string): (text: string) => string {
  return (text) => (text.trim() ? text.replace(text.trim(), mark) : text);
}

export const superscript = marking((text) => (/^(?:st|nd|rd|th|[®™©°*†‡]+)$/.test(text) ? text : `^${grouped(text)}`));

/** Digits become subscript digits, so that a search for CO2 still finds CO₂. */
export const subscript = marking((text) =>
  /^\d+$/.test(text) ? text.replace(/\d/g, (digit) => '₀₁₂₃₄₅₆₇₈₉'.charAt(Number(digit))) : `_${grouped(text)}`,
);

export const deleted = marking((text) => `[deleted: ${text}]`);
