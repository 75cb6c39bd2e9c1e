import { z } from 'zod';
import type { Verdict } from './contract';
import { type Fault, ISSUE, valueAt } from './field-errors';

type Issue = z.core.$ZodIssue;

const UNITS: Record<string, string> = { string: 'character', array: 'item' };
const JSON_TYPES: Record<string, string> = { int: 'integer', record: 'object', tuple: 'array' };

/** Runs `schema` over `input`, once. */
export async function validateWithZod<Schema extends z.core.$ZodType>(
  schema: Schema,
  input: unknown,
): Promise<Verdict<z.output<Schema>>> {
  const parsed = await z.safeParseAsync(schema, input, { error: wording });
  if (parsed.success) return { value: parsed.data };
  return { faults: parsed.error.issues.flatMap((issue) => toFaults(issue, [], input)) };
}

/** A message of the schema's own takes precedence over these, and zod's own stands where there is none. */
function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined && issue.code !== 'custom') return ISSUE.required;
  switch (issue.code) {
    case 'invalid_type':
      return issue.expected === 'never'
        ? 'must be left out'
        : ISSUE.type([JSON_TYPES[issue.expected] ?? issue.expected]);
    case 'invalid_value':
      return ISSUE.oneOf(issue.values);
    case 'too_small':
      return ISSUE.bound('min', issue.minimum, issue.inclusive !== false, UNITS[issue.origin]);
    case 'too_big':
      return ISSUE.bound('max', issue.maximum, issue.inclusive !== false, UNITS[issue.origin]);
    case 'invalid_union':
      return Array.isArray(issue.options) ? ISSUE.oneOf(issue.options) : 'must match exactly one of its allowed forms';
    default:
      return undefined;
  }
}

function toFaults(issue: Issue, base: readonly PropertyKey[], input: unknown): Fault[] {
  const path = [...base, ...issue.path];
  const at = (where: PropertyKey[], text: string): Fault => ({
    path: where,
    issue: text,
    value: valueAt(input, where),
  });
  if (issue.code === 'unrecognized_keys') return issue.keys.map((key) => at([...path, key], 'is not a known field'));
  if (issue.code === 'invalid_key')
    return [{ path, issue: `is not allowed as a key: ${issue.issues[0]?.message}`, value: path.at(-1) }];
  if (issue.code !== 'invalid_union' || !issue.errors.length) return [at(path, issue.message)];

  // zod says only that no branch of a union fits. The faults of the nearest one are what the model can act on.
  const branches = issue.errors.map((issues) => issues.flatMap((inner) => toFaults(inner, path, input)));
  const distances = issue.errors.map(distance);
  const least = Math.min(...distances);
  const nearest = branches.filter((_, index) => distances[index] === least);
  const [first = []] = nearest;
  const sameField = nearest.every((faults) => faults.length === 1 && `${faults[0]?.path}` === `${first[0]?.path}`);
  if (!sameField || !first[0]) return first;
  return [{ ...first[0], issue: [...new Set(nearest.map((faults) => faults[0]?.issue))].join(', or ') }];
}

/** A branch of another type is farthest, then one with another tag. */
function distance(issues: Issue[]): number {
  const weight = (issue: Issue): number => {
    if (!issue.path.length && ['invalid_type', 'invalid_value'].includes(issue.code)) return 1e12;
    if (issue.code === 'unrecognized_keys') return issue.keys.length;
    return issue.code === 'invalid_value' && issue.values.length === 1 ? 1e6 : 1;
  };
  return issues.reduce((sum, issue) => sum + weight(issue), 0);
}
