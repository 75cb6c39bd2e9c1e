import { type Json, type JsonSchema, nestsDeeperThan } from '../../contracts/rules/json';
import { MAX } from '../../contracts/rules/sizes';
import type { FieldError } from '../../contracts/wire/outcome';
import { conformer } from './conform';
import type { SchemaFault } from './faults';
import { toFieldErrors } from './field-errors';

export type Validation<Value> = { value: Value; faults?: undefined } | { faults: SchemaFault[] };

/** A schema as the model sees it, and the check of what the model then writes. */
export interface Contract<Value> {
  jsonSchema: JsonSchema;
  /** `json` is `raw` after coercion, and `value` is what the validator made of that. */
  parse(raw: unknown): Promise<{ ok: true; value: Value; json: Json } | { ok: false; errors: FieldError[] }>;
}

/** Puts coercion and the check for invented keys, both led by `jsonSchema`, in front of a validator. */
export function toContract<Value>(
  jsonSchema: JsonSchema,
  validate: (json: Json) => Validation<Value> | Promise<Validation<Value>>,
): Contract<Value> {
  const conform = conformer(jsonSchema);
  return {
    jsonSchema,
    async parse(raw) {
      // Checked twice, since JSON text grows into a structure when it is coerced.
      const { value: json, invented } = sizeIssue(raw) ? { value: raw as Json, invented: [] } : conform(raw as Json);
      const issue = sizeIssue(json);
      if (issue) return { ok: false, errors: [{ field: '(root)', issue }] };
      const verdict = await validate(json);
      if (!verdict.faults && !invented.length) return { ok: true, value: verdict.value, json };
      return { ok: false, errors: toFieldErrors(invented.concat(verdict.faults ?? [])) };
    },
  };
}

/** More than a model can write in one reply. zod overflows the stack when it has many more faults than this. */
const MOST_VALUES = 100_000;

function sizeIssue(value: unknown): string | undefined {
  if (nestsDeeperThan(value, MAX.depth)) return `must not nest more than ${MAX.depth} levels deep`;
  return countValues(value) > MOST_VALUES ? `must not hold more than ${MOST_VALUES} values` : undefined;
}

function countValues(value: unknown): number {
  return typeof value === 'object' && value
    ? Object.values(value).reduce<number>((sum, item) => sum + countValues(item), 1)
    : 1;
}
