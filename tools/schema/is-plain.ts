import type { z } from 'zod';

const PLAIN_TYPES =
  /^(string|number|int|boolean|null|literal|enum|any|unknown|never|object|array|tuple|record|union|optional|nullable)$/;
const PLAIN_CHECKS = /^(min_length|max_length|length_equals|greater_than|less_than|multiple_of|number_format)$/;
const DEEPEST = 12;

/**
 * Whether parsing with a schema runs nothing that its author wrote: no refinement, transform, default, pattern or
 * error function. Anything that is not known to be so counts as the author's code.
 */
export function isPlainSchema(schema: z.core.$ZodType, budget = { nodes: 2000 }, depth = DEEPEST): boolean {
  const def = schema._zod.def as z.core.$ZodTypeDef & Record<string, unknown>;
  const checks = (def.checks ?? []).map((check) => check._zod.def);
  const isOwnCode =
    def.error || def.pattern || def.fn || checks.some(({ check, error }) => error || !PLAIN_CHECKS.test(check));
  if (!depth || budget.nodes-- < 0 || !PLAIN_TYPES.test(def.type) || isOwnCode) return false;
  const inner = ['innerType', 'element', 'keyType', 'valueType', 'catchall', 'rest', 'items', 'options'].flatMap(
    (key) => def[key] ?? [],
  );
  return [...inner, ...Object.values(def.shape ?? {})].every((each) =>
    isPlainSchema(each as z.core.$ZodType, budget, depth - 1),
  );
}
