// One schema that a server cannot compile makes it refuse the whole request. What is left out here is still enforced,
// since calls are validated against the tool's own schema.
import type { JsonSchema } from '../../contracts/rules/json';
import { subschemas } from '../../util/subschemas';

/** llama.cpp wants both anchors and no `\d`, OpenAI no `\p` or look-around, and DeepSeek no `\0`. */
const isPortable = (pattern: string): boolean => /^\^.*\$$/.test(pattern) && !/\\\w|\(\?/.test(pattern);

/** llama.cpp spells a count out in its grammar. Past 2,000 it drops the whole grammar, and answers all the same. */
const MOST_REPETITIONS = 1000;
const COUNTS = ['minLength', 'maxLength', 'minItems', 'maxItems'];

const CONSTRAINTS = [
  ...['format', ...COUNTS, 'uniqueItems', 'minProperties', 'maxProperties'],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
];

/** A schema that servers of other makers than Anthropic take. `plain` also moves every constraint into words. */
export function portableSchema(inputSchema: JsonSchema, plain: boolean): JsonSchema {
  const root: JsonSchema = { properties: {}, ...structuredClone(inputSchema) };
  for (const [schema] of subschemas(root)) {
    if ([schema.type].flat().includes('array')) schema.items ??= {};
    const { pattern, format } = schema;
    const moved = plain ? [...CONSTRAINTS] : COUNTS.filter((keyword) => Number(schema[keyword]) > MOST_REPETITIONS);
    if (typeof pattern === 'string' && (plain || !isPortable(pattern))) {
      // A format's name says more than the long pattern that spells it out.
      if (format) delete schema.pattern;
      else moved.push('pattern');
    }
    const words = moved.flatMap((keyword) => (keyword in schema ? `${keyword}: ${schema[keyword]}` : []));
    for (const keyword of moved) delete schema[keyword];
    if (words.length) schema.description = `${schema.description ?? ''} (${words.join(', ')})`.trim();
  }
  return root;
}
