export function decode(bytes: Buffer): string {
  try {
    // UTF-16 with no byte order mark can be valid UTF-8, but is full of NUL.
    if (!bytes.includes(0)) return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    // The decoder's own error names no remedy.
  }
  throw new Error(
    'It is not UTF-8 text, or holds a NUL byte. Save it as UTF-8 or, if it is binary, give it its true extension.',
  );
}
