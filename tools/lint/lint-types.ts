import { clip } from '../../contracts/rules/text';
import { type LintedTool, type LintFault, some } from './finding';
import { subschemas } from './subschemas';

const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];

/** Finds types that JSON Schema lacks, such as Python's `dict`. The other rules cannot see through them. */
export function* lintTypes({ inputSchema }: LintedTool): Generator<LintFault> {
  const unknown = [...subschemas(inputSchema)].flatMap(({ schema: { type = [] }, path }) =>
    [type]
      .flat()
      .filter((name) => typeof name !== 'string' || !TYPES.includes(name))
      .map((name) => `${clip(JSON.stringify(name), 40)} (${path || 'the input'})`),
  );
  if (unknown.length)
    yield {
      rule: 'invalid-schema',
      severity: 'error',
      message: `JSON Schema has no type ${some(unknown)}.`,
      fix: `Use one of ${TYPES.join(', ')}. To allow any value, leave "type" out.`,
    };
  const { type } = inputSchema;
  if (typeof type === 'string' && type !== 'object' && TYPES.includes(type))
    yield {
      rule: 'invalid-schema',
      severity: 'error',
      message: `Its input has the type "${type}", but a model sends an object.`,
      fix: 'Make it a property of an object.',
    };
}
