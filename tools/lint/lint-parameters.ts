import { isJsonObject, type Json, type JsonSchema } from '../../contracts/rules/json';
import { splitHumps } from '../routing/words';
import { type Shape, shapesIn } from '../schema/shapes';
import { type LintedTool, type LintFault, some } from './finding';

/** Names of numbers that set how much a call fetches. */
const AMOUNT =
  /^(?:limit|count|first|last|top [kn]|per page|(?:page|batch) size|(?:max|num) \w+s|\w+ (?:limit|lines))$/;
const STATED_LIMIT = /\b(?:max(?:imum)?(?: of| is)?|at most|up to):? ?\d/i;

interface Parameter {
  path: string;
  name: string;
  description: string;
  shapes: Shape[];
  /** Whether parameters of its own explain it. */
  hasFields: boolean;
}

export function* lintParameters({ inputSchema }: LintedTool): Generator<LintFault> {
  const all = parametersOf(inputSchema);
  const where = (test: (parameter: Parameter) => boolean): string =>
    some([...new Set(all.filter(test).map(({ path }) => path))]);

  const undescribed = where(
    ({ description, hasFields, shapes }) => !description && !hasFields && !shapes.every(({ values }) => values),
  );
  if (undescribed)
    yield {
      rule: 'undescribed-parameter',
      severity: 'warning',
      message: `No description for ${undescribed}.`,
      fix: 'Give the meaning, and the unit or format, of each: .describe() in zod.',
    };

  const amounts = where(({ name, description, shapes }) => {
    const plain = splitHumps(name).replace(/[_-]/g, ' ').toLowerCase();
    return (AMOUNT.test(plain) || STATED_LIMIT.test(description)) && shapes.some((shape) => isOpen(shape, 'integer'));
  });
  if (amounts)
    yield {
      rule: 'unbounded-input',
      severity: 'warning',
      message: `The schema sets no maximum for ${amounts}, so one call can ask for any amount.`,
      fix: 'Set maximum: .max() in zod.',
    };

  const lengths = where(({ description, shapes }) =>
    shapes.some((shape) => isOpen(shape, 'array') || (isOpen(shape, 'string') && /\d+ char/.test(description))),
  );
  if (lengths)
    yield {
      rule: 'unbounded-input',
      severity: 'info',
      message: `The schema sets no greatest length for ${lengths}.`,
      fix: 'Set maxItems on a list, or maxLength on a text: .max() in zod.',
    };
}

const CEILINGS = { integer: ['maximum', 'exclusiveMaximum'], array: ['maxItems'], string: ['maxLength'] };

function isOpen({ types, values, parts }: Shape, type: keyof typeof CEILINGS): boolean {
  // zod gives every integer the largest safe one as its maximum.
  const caps = (value: Json | undefined): boolean => typeof value === 'number' && value < Number.MAX_SAFE_INTEGER;
  const isBounded = (part: JsonSchema): boolean =>
    CEILINGS[type].some((keyword) => caps(part[keyword])) ||
    (type === 'array' && (part.items === false || (isJsonObject(part.items) && 'enum' in part.items)));
  return !!types?.includes(type) && !values && !parts.some(isBounded);
}

/** Every parameter at any depth. One that is reached along several paths is listed once. */
function parametersOf(root: JsonSchema): Parameter[] {
  const shapesOf = shapesIn(root);
  const seen = new Set<Json>();
  const withItems = (schema: Json): Shape[] => {
    const shapes = new Set(shapesOf(schema));
    for (const { parts } of shapes)
      for (const item of parts.flatMap((part) => [part.items ?? [], part.prefixItems ?? []].flat()))
        for (const shape of shapesOf(item)) shapes.add(shape);
    return [...shapes];
  };
  const found: Parameter[] = [];
  const queue: [Shape[], string][] = [[withItems(root), '']];
  for (const [holders, prefix] of queue) {
    for (const { parts, fields } of holders) {
      const fresh = parts.filter((part) => part.properties && !part.conditional && !seen.has(part));
      for (const part of fresh) seen.add(part);
      for (const name of new Set(fresh.flatMap((part) => Object.keys(part.properties as JsonSchema)))) {
        const schema = fields.get(name) ?? true;
        const inner = withItems(schema);
        const texts = inner.flatMap((shape) => shape.parts.map((part) => part.description));
        const description = [...new Set(texts)].join(' ').trim();
        const hasFields = inner.some((shape) => shape.fields.size > 0);
        found.push({ path: prefix + name, name, description, shapes: shapesOf(schema), hasFields });
        queue.push([inner, `${prefix}${name}.`]);
      }
    }
  }
  return found;
}
