/** Where a thrown value arose, as the lines of its stack with no message. Empty for one that has no stack. */
export function stackFrames(thrown: unknown): string {
  try {
    const { stack, message } = Object(thrown) as Partial<Error>;
    const lines = String(stack).replace(String(message), '').split('\n');
    return lines.filter((line) => /^\s+at /.test(line)).join('\n');
  } catch {
    return '';
  }
}
