/** At most `max` characters of `text`, with an ellipsis where it was cut and no half of a surrogate pair. */
export function clip(text: string, max: number): string {
  return (text.length <= max ? text : `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`).toWellFormed();
}

/** The length to which the longest of some texts must be cut for all to fit `room`. At least 50. */
export function longestWithin(lengths: readonly number[], room: number): number {
  let left = room;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = left / (lengths.length - index);
    if (length > share) return Math.max(50, Math.floor(share));
    left -= length;
  }
  return Number.POSITIVE_INFINITY;
}

/** The message of anything that can be thrown, without its stack. */
export function messageOf(thrown: unknown): string {
  try {
    const { message, cause, code } = Object(thrown) as { message?: unknown; cause?: unknown; code?: unknown };
    if (typeof message !== 'string') return (typeof thrown === 'object' && JSON.stringify(thrown)) || String(thrown);
    // `fetch failed` and its like say nothing without their cause.
    const reason = (Object(cause) as { message?: unknown }).message;
    const text = message || String(code ?? thrown);
    return typeof reason === 'string' && reason && !text.includes(reason) ? `${text}: ${reason}` : text;
  } catch {
    return 'a value that cannot be printed was thrown';
  }
}

/** `names` ordered by likeness to `wanted`, nearest first. Linear in their length, so a workflow can afford it. */
export function nearestFirst(wanted: string, names: readonly string[]): string[] {
  const pairs = (name: string): string[] => {
    const padded = ` ${name.slice(0, 128).toLowerCase()} `;
    return Array.from({ length: padded.length - 1 }, (_, i) => padded.slice(i, i + 2));
  };
  const target = new Set(pairs(wanted));
  const likeness = (name: string): number => {
    const own = pairs(name);
    return own.filter((pair) => target.has(pair)).length / (own.length + target.size);
  };
  return names
    .map((name) => ({ name, score: likeness(name) }))
    .sort((a, b) => b.score - a.score)
    .map(({ name }) => name);
}

// In the workflow sandbox a read of a global is a call into Node, and makes V8 drop the reader's optimised code.
const { imul } = Math;

/**
 * A 64-bit fingerprint that workflows and workers compute alike. It detects change and is no defence against forgery.
 * Histories hold its values, so it can never change.
 */
export function fingerprint(text: string): string {
  let a = 0x811c9dc5;
  let b = 0x9e3779b9;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    a = imul(a ^ unit, 0x01000193);
    b = imul(b + unit, 0x85ebca6b);
    b ^= b >>> 15;
  }
  return [a, b].map((half) => (half >>> 0).toString(36).padStart(7, '0')).join('');
}
