import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019';
import { Ajv2020 } from 'ajv/dist/2020';
import addFormats from 'ajv-formats';
import type { JsonSchema } from '../../contracts/rules/json';
import { subschemas } from '../../util/subschemas';
import { toRegExp } from '../schema/conform';
import { ISSUE, nearestBranch, type SchemaFault, valueAt } from '../schema/faults';
import { upgradeSchema } from './upgrade-schema';

const OPTIONS: Options = {
  strict: false,
  logger: false,
  allErrors: true,
  verbose: true,
  ownProperties: true,
  // Otherwise 0.07 is no multiple of 0.01.
  multipleOfPrecision: 9,
  code: { regExp: Object.assign((pattern: string) => toRegExp(pattern), { code: 'toRegExp' }) },
};

const DRAFTS = [
  [/draft-0[67]\b/, Ajv],
  [/2019-09/, Ajv2019],
  [/2020-12/, Ajv2020],
] as const;

const metaSchema = new Ajv2020({ strict: false, logger: false });

/** The API refuses a whole request over one schema that is not valid. */
export function assertValidSchema(schema: JsonSchema): void {
  if (!metaSchema.validateSchema(schema))
    throw new Error(metaSchema.errorsText(metaSchema.errors?.slice(0, 1), { dataVar: 'its schema is not valid: #' }));
}

/** Checks values against `original`, in its own draft. */
export function ajvValidator(original: JsonSchema): (value: unknown) => SchemaFault[] {
  const { $schema, $async: _, ...declared } = original;
  const [, Draft] = DRAFTS.find(([pattern]) => pattern.test(String($schema))) ?? [];
  // Ajv has no class for draft 4, and a schema that names no draft is often written in an old one.
  const schema = Draft ? declared : upgradeSchema(original);
  // An instance each, since the tools of a server may all have the same `$id`.
  const ajv = new (Draft ?? Ajv2020)({ ...OPTIONS, meta: false, validateSchema: false });
  addFormats(ajv, { keywords: false });
  ajv.addSchema(schema, 'tool');
  const pointers = new Map<unknown, string[]>(subschemas(schema));
  const errorsOf = (pointer: string[], value: unknown): ErrorObject[] => {
    const tokens = pointer.map((token) => `/${encodeURIComponent(token.replaceAll('~', '~0').replaceAll('/', '~1'))}`);
    const validate = ajv.getSchema(tokens.length ? `tool#${tokens.join('')}` : 'tool') as ValidateFunction;
    return validate(value) ? [] : [...(validate.errors ?? [])];
  };

  // Ajv lists the errors of all of a union's branches, unlabelled, just before the union's own.
  const toFaults = (errors: ErrorObject[], base: PropertyKey[], value: unknown): SchemaFault[] => {
    const groups: SchemaFault[][] = [];
    for (let error = errors.pop(); error; error = errors.pop()) {
      const { keyword, params, parentSchema, data } = error;
      const path = [...base, ...pathOf(error.instancePath, value)];
      const pointer = pointers.get(parentSchema);
      if ((keyword !== 'anyOf' && keyword !== 'oneOf') || !pointer) {
        groups.push(describe(error, path));
        continue;
      }
      const tried = (error.schema as unknown[]).slice(0, params.passingSchemas?.[1]);
      const branches = tried.map((_, index) => errorsOf([...pointer, keyword, String(index)], data));
      errors.length = Math.max(0, errors.length - branches.flat().length);
      if (params.passingSchemas) groups.push([{ path, issue: ISSUE.ambiguous, value: data }]);
      else
        groups.push(
          nearestBranch(
            branches.map((branch) => toFaults(branch, path, data)),
            path,
          ),
        );
    }
    return groups.reverse().flat();
  };

  // Compiles now, so that a schema which cannot be compiled is found at start-up.
  ajv.getSchema('tool');
  return (value) => toFaults(errorsOf([], value), [], value);
}

function pathOf(instancePath: string, value: unknown): PropertyKey[] {
  const path: PropertyKey[] = [];
  for (const token of instancePath.split('/').slice(1))
    path.push(Array.isArray(valueAt(value, path)) ? Number(token) : token.replaceAll('~1', '/').replaceAll('~0', '~'));
  return path;
}

function describe({ keyword, params, message, data, propertyName }: ErrorObject, path: PropertyKey[]): SchemaFault[] {
  const fault = (issue: string, kind?: SchemaFault['kind']): SchemaFault[] => [{ path, issue, value: data, kind }];
  const below = (key: string, issue: string): SchemaFault[] => [
    { path: [...path, key], issue, value: valueAt(data, [key]) },
  ];
  if (propertyName !== undefined)
    return [{ path: [...path, propertyName], issue: `is not allowed as a key: it ${message}` }];
  if (params.missingProperty !== undefined)
    return below(
      params.missingProperty,
      params.property ? `is required when ${params.property} is given` : ISSUE.required,
    );
  const extra = params.additionalProperty ?? params.unevaluatedProperty;
  if (extra !== undefined) return below(extra, ISSUE.unknown);
  const [, side, unit] = /^(min|max)(Length|Items)$/.exec(keyword) ?? [];
  if (side)
    return fault(ISSUE.bound(side as 'min' | 'max', params.limit, true, unit === 'Items' ? 'item' : 'character'));
  if (params.comparison)
    return fault(ISSUE.bound(params.comparison[0] === '>' ? 'min' : 'max', params.limit, params.comparison[1] === '='));
  switch (keyword) {
    case 'type':
      return fault(ISSUE.type([params.type].flat()), 'type');
    case 'const':
      return fault(ISSUE.oneOf([params.allowedValue]), 'tag');
    case 'enum':
      return fault(ISSUE.oneOf(params.allowedValues), params.allowedValues.length === 1 ? 'tag' : 'type');
    case 'false schema':
      return fault(ISSUE.forbidden);
    // These only sum up the errors before them.
    case 'if':
    case 'propertyNames':
      return [];
    default:
      return fault(message ?? `breaks the rule ${keyword}`);
  }
}
