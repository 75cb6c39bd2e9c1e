import type { z } from 'zod';
import { type Contract, toContract } from './contract';
import { withStrictUnions } from './strict-unions';
import { validateWithZod } from './zod-faults';
import { assertZod, inputJsonSchema } from './zod-json-schema';

/** The contract for a value of any type that a model writes. `owner` names the schema in errors. */
export function zodContract<Schema extends z.core.$ZodType>(schema: Schema, owner: string): Contract<z.output<Schema>> {
  assertZod(schema, owner);
  const jsonSchema = inputJsonSchema(schema, owner);
  const strict = withStrictUnions(schema);
  return toContract(jsonSchema, (json) => validateWithZod(strict, json));
}
