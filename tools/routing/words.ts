import type { JsonSchema } from '../../contracts/rules/json';
import { listOf, mapOf } from '../../contracts/rules/json-schema';
import { subschemas } from '../../util/subschemas';
import { terms } from '../search/terms';

// The second branch parts `HTTPServer` and leaves `IDs` whole.
const HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu;

/** `getUserIDs` as `get User IDs`. */
export function splitHumps(text: string): string {
  return text.replace(HUMP, ' ');
}

/** The terms of a text. A compound counts both in parts and whole, so `GitHub` meets `github` and `e-mail` `email`. */
export function words(text: string): string[] {
  const compounds = text.match(/[\p{L}-]+/gu)?.filter((word) => /\p{L}-\p{L}|\p{Ll}\p{Lu}/u.test(word)) ?? [];
  return terms(`${splitHumps(text)} ${compounds.join(' ').replaceAll('-', '')}`);
}

/** All that a schema says in words, at any depth. */
export function schemaText(schema: JsonSchema): string {
  return [...subschemas(schema)]
    .flatMap(([part]) => [
      ...Object.keys(mapOf(part.properties)),
      ...[part.title, part.description, part.const, part.default, ...listOf(part.enum)],
    ])
    .filter((text) => typeof text === 'string')
    .join(' ');
}

/** At most about `max` characters of a query. A long one is mostly pasted material, with the request at either end. */
export function bothEnds(query: string, max: number): string {
  return (query.length <= max ? query : `${query.slice(0, max / 2)}\n${query.slice(-max / 2)}`).toWellFormed();
}

const VALUE_KINDS = Object.entries({
  url: /\bhttps?:\/\/|\bwww\./i,
  email: /\w@[\w-]{1,63}\.\w/,
  date: /\b\d{4}-\d\d-\d\d/,
  time: /\b\d?\d:\d\d\b/,
});

/** A query holds values where a schema names their kinds: `https://…` in one is `url` in the other. */
export function valueKinds(query: string): string {
  return VALUE_KINDS.flatMap(([kind, pattern]) => (pattern.test(query) ? kind : [])).join(' ');
}
