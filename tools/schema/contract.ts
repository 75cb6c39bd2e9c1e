import { type Json, type JsonSchema, nestsDeeperThan } from '../../contracts/json';
import type { FieldError } from '../../contracts/outcome';
import { MAX } from '../../contracts/sizes';
import { conformer } from './conform';
import type { Fault } from './faults';
import { toFieldErrors } from './field-errors';

export type Verdict<Value> = { value: Value; faults?: undefined } | { faults: Fault[] };

/** A schema as the model sees it, and the check of what the model then writes. */
export interface Contract<Value> {
  jsonSchema: JsonSchema;
  /** `json` is `raw` after coercion, and `value` is what the validator made of that. */
  parse(raw: unknown): Promise<{ ok: true; value: Value; json: Json } | { ok: false; errors: FieldError[] }>;
}

/** Puts coercion and the check for invented keys, both led by `jsonSchema`, in front of a validator. */
export function toContract<Value>(
  jsonSchema: JsonSchema,
  validate: (json: Json) => Verdict<Value> | Promise<Verdict<Value>>,
): Contract<Value> {
  const conform = conformer(jsonSchema);
  const tooDeep = (): { ok: false; errors: FieldError[] } => ({
    ok: false,
    errors: [{ field: '(root)', issue: `must not nest more than ${MAX.depth} levels deep` }],
  });
  return {
    jsonSchema,
    async parse(raw) {
      if (nestsDeeperThan(raw, MAX.depth)) return tooDeep();
      const { value: json, invented } = conform(raw as Json);
      if (nestsDeeperThan(json, MAX.depth)) return tooDeep();
      const verdict = await validate(json);
      if (!verdict.faults && !invented.length) return { ok: true, value: verdict.value, json };
      return { ok: false, errors: toFieldErrors(invented.concat(verdict.faults ?? [])) };
    },
  };
}
