import type { ToolSummary } from '../../contracts/wire/plan';

/** The tools that a text names, in its order. Case matters only between names that differ in nothing else. */
export function namesIn(text: string, tools: readonly ToolSummary[]): string[] {
  const tokens = [text.trim(), ...(text.match(/[\w-]+(?:\.[\w-]+)*/g) ?? [])];
  const said = new Set(tokens.map((token) => token.toLowerCase()));
  const names = tools.map(({ name }) => name).filter((name) => said.has(name.toLowerCase()));
  const byName = new Map([
    ...names.map((name) => [name.toLowerCase(), name] as const),
    ...names.map((name) => [name, name] as const),
  ]);
  return [...new Set(tokens.flatMap((token) => byName.get(token) ?? byName.get(token.toLowerCase()) ?? []))];
}

/** The best `k` of `ranked`, behind the tools that the query names. */
export function namedFirst(query: string, tools: readonly ToolSummary[], ranked: string[], k: number): string[] {
  // A short name, such as `search`, is the likelier to be there by chance.
  const named = namesIn(query, tools).sort((a, b) => b.length - a.length);
  return [...new Set([...named, ...ranked.slice(0, k)])].slice(0, Math.max(0, k));
}
