/** The JSON in a model's text, which may sit in a code fence or after a sentence. `undefined` when there is none. */
export function readJson(text: string): unknown {
  const fenced = text.split(/^ {0,3}```\w*[ \t]*\r?$/m);
  const start = text.search(/^[[{]/m);
  // Two fences could hold two different answers, so only a lone one counts.
  for (const candidate of [text, fenced.length === 3 ? fenced[1] : '', start < 0 ? '' : text.slice(start)]) {
    try {
      return JSON.parse(candidate ?? '');
    } catch {}
  }
  return undefined;
}
