// zod is imported for its types alone: the client and the workflow bundle load this file.
import type { z } from 'zod';
import { nearestFirst } from '../contracts/rules/text';

type Issue = z.core.$ZodIssue;

/**
 * Checks `options` and gives them as `schema` yields them, or throws one sentence that starts with `owner`.
 * A message in a schema follows the option's name, as in "must be a port". No message quotes a value that may be secret.
 */
export function parseOptions<Schema extends z.ZodType>(
  schema: Schema,
  options: unknown,
  owner: string,
): z.output<Schema> {
  const parsed = schema.safeParse(options, { error: defaultRule });
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.flatMap(withinUnion);
  // A misspelt name is often why another option is missing.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? (issues[0] as Issue);
  const name = [...issue.path, ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])].join('.');
  const sentence = `${issue.message.replace(/\.$/, '')}.`;
  if (name) throw new Error(`${owner}: ${name} ${sentence}`);
  throw new Error(issue.code === 'invalid_type' ? `${owner} ${sentence}` : `${owner}: ${sentence}`);
}

/** The check of names alone, for code that may not load zod. A misspelt option would silently keep its default. */
export function refuseUnknownSettings(options: object, known: readonly string[], owner: string): void {
  if (typeof options !== 'object' || !options) throw new Error(`${owner} ${takesAnObject(known)}.`);
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new Error(`${owner}: ${unknown} ${noSetting(unknown, known)}.`);
}

const takesAnObject = (known: readonly string[]): string => `takes its options as an object: { ${known.join(', ')} }`;

const noSetting = (name: string, known: readonly string[]): string =>
  `is no setting. The nearest are ${nearestFirst(name, known).slice(0, 3).join(', ')}`;

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  boolean: 'true or false',
  int: 'a whole number',
  array: 'a list',
  record: 'an object',
};

function defaultRule(issue: z.core.$ZodRawIssue): string {
  const known = Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {});
  switch (issue.code) {
    case 'unrecognized_keys':
      return noSetting(String(issue.keys[0]), known);
    case 'invalid_type':
      if (issue.expected !== 'object') return `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`;
      return issue.path?.length ? `must be an object: { ${known.join(', ')} }` : takesAnObject(known);
    case 'invalid_value': {
      const values = issue.values.map((value) => (typeof value === 'string' ? `'${value}'` : String(value)));
      return `must be ${values.join(', ').replace(/, (?=[^,]*$)/, ' or ')}`;
    }
    case 'too_small':
      if (issue.origin !== 'number') return 'must not be empty';
      return `must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}`;
    case 'too_big':
      return `must be ${issue.inclusive ? 'at most' : 'below'} ${issue.maximum}`;
    default:
      return 'is not valid';
  }
}

/** Where a value has the shape of one branch of a union, that branch's issues say more than the union's own. */
function withinUnion(issue: Issue): Issue[] {
  const isInside = ({ code, path }: Issue): boolean => path.length > 0 || code === 'unrecognized_keys';
  const branch = issue.code === 'invalid_union' && issue.errors.find((issues) => issues.some(isInside));
  if (!branch) return [issue];
  return branch.flatMap((each) => withinUnion({ ...each, path: [...issue.path, ...each.path] }));
}

type Defined<Settings> = { [Key in keyof Settings]: Exclude<Settings[Key], undefined> };

/** Spread over defaults, a setting that is `undefined` would erase its default. */
export function withoutUndefined<Settings extends object>(settings: Settings | undefined): Defined<Settings> {
  return Object.fromEntries(
    Object.entries(settings ?? {}).filter(([, value]) => value !== undefined),
  ) as Defined<Settings>;
}
