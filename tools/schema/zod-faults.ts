import { z } from 'zod';
import { messageOf } from '../../contracts/rules/text';
import type { Validation } from './contract';
import { ISSUE, nearestBranch, type SchemaFault, valueAt } from './faults';

type ZodIssue = z.core.$ZodIssue;

const UNITS: Record<string, string> = { string: 'character', array: 'item' };
const JSON_TYPES: Record<string, string> = { int: 'integer', record: 'object', tuple: 'array' };

const LATE_REJECTION = 'LateRejection';

/** Whether an async refinement or transform rejected, with the `cause`. That says nothing about the input. */
export const isLateRejection = (thrown: unknown): thrown is Error => Object(thrown).name === LATE_REJECTION;

/** Runs `schema` over `input`, once. */
export async function validateWithZod<Schema extends z.core.$ZodType>(
  schema: Schema,
  input: unknown,
): Promise<Validation<z.output<Schema>>> {
  const parsing = z.safeParseAsync(schema, input, { error: wording });
  // A synchronous throw has rejected it already, and so wins this race.
  await Promise.race([parsing, null]);
  const parsed = await parsing.catch((cause: unknown) => {
    throw Object.assign(new Error(messageOf(cause), { cause }), { name: LATE_REJECTION });
  });
  if (parsed.success) return { value: parsed.data };
  return { faults: parsed.error.issues.flatMap((issue) => toFaults(issue, [], input)) };
}

/** A message of the schema's own takes precedence over these, and zod's own stands where there is none. */
function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined && issue.code !== 'custom') return ISSUE.required;
  switch (issue.code) {
    case 'invalid_type':
      return issue.expected === 'never' ? ISSUE.forbidden : ISSUE.type([JSON_TYPES[issue.expected] ?? issue.expected]);
    case 'invalid_value':
      return ISSUE.oneOf(issue.values);
    case 'too_small':
      return ISSUE.bound('min', issue.minimum, issue.inclusive !== false, UNITS[issue.origin]);
    case 'too_big':
      return ISSUE.bound('max', issue.maximum, issue.inclusive !== false, UNITS[issue.origin]);
    case 'invalid_union':
      return Array.isArray(issue.options) ? ISSUE.oneOf(issue.options) : ISSUE.ambiguous;
    default:
      return undefined;
  }
}

function toFaults(issue: ZodIssue, base: readonly PropertyKey[], input: unknown): SchemaFault[] {
  const path = [...base, ...issue.path];
  const at = (where: PropertyKey[], text: string): SchemaFault => ({
    path: where,
    issue: text,
    value: valueAt(input, where),
  });
  switch (issue.code) {
    case 'unrecognized_keys':
      return issue.keys.map((key) => at([...path, key], ISSUE.unknown));
    case 'invalid_key':
      return [{ path, issue: `is not allowed as a key: it ${issue.issues[0]?.message}`, value: path.at(-1) }];
    case 'invalid_type':
      return [{ ...at(path, issue.message), kind: 'type' }];
    case 'invalid_value':
      return [{ ...at(path, issue.message), kind: issue.values.length === 1 ? 'tag' : 'type' }];
    case 'invalid_union': {
      const branches = issue.errors.map((issues) => issues.flatMap((inner) => toFaults(inner, path, input)));
      // A union with a message of its own keeps it.
      return branches.length && issue.message === ISSUE.ambiguous
        ? nearestBranch(branches, path)
        : [at(path, issue.message)];
    }
    default:
      return [at(path, issue.message)];
  }
}
