// What the mock's two dialects have in common.
import type { MockRequest, Step, Wire } from './mock-types';

/** Content as a list of parts, which both APIs also take as one string. */
export function partsOf(content: Wire): Wire[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
}

export function textsOf(content: Wire): string[] {
  return partsOf(content).flatMap((part) => (part.type === 'text' ? part.text : []));
}

export function toResult(id: string, content: Wire): MockRequest['results'][number] {
  const text = textsOf(content).join('');
  return {
    id,
    text,
    get json() {
      try {
        return JSON.parse(text);
      } catch {
        return undefined;
      }
    },
  };
}

/** A call's arguments in two pieces, so that readers have to join them. */
export function argumentPieces({ raw, input = {} }: NonNullable<Step['calls']>[number]): string[] {
  const text = raw ?? JSON.stringify(input);
  return [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
}

export function stopWord(step: Step, words: Record<string, string>): string {
  const stop = step.stop ?? (step.calls?.length ? 'calls' : 'end');
  return new Map(Object.entries(words)).get(stop) ?? stop;
}

export function* toolFaults(tools: { name: string; schema: Wire }[], longestName: number): Iterable<string> {
  if (new Set(tools.map(({ name }) => name)).size < tools.length) yield 'two tools have one name';
  for (const { name, schema } of tools) {
    if (!/^[\w-]+$/.test(name) || name.length > longestName) yield `${name} is no valid tool name`;
    if (schema?.type !== 'object' || schema.oneOf || schema.anyOf || schema.allOf)
      yield `the schema of ${name} is not a plain object at its root`;
  }
}
