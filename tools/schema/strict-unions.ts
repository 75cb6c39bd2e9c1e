import { z } from 'zod';

type Schema = z.core.$ZodType;

/** Where a definition holds the schemas that see its raw input. */
const INNER = ['innerType', 'element', 'valueType', 'catchall', 'rest', 'in', 'items', 'options'];

/**
 * A copy of `root` in which the objects under a union refuse unknown keys. Otherwise zod would take `{ id, force }` for
 * the first branch of `{ id } | { id, force }` and silently drop `force`.
 */
export function withStrictUnions<Root extends Schema>(root: Root): Root {
  const copies = { loose: new Map<Schema, Schema>(), strict: new Map<Schema, Schema>() };
  const copy = (schema: Schema, mode: keyof typeof copies): Schema => {
    const made = copies[mode].get(schema) ?? rebuild(schema, mode);
    copies[mode].set(schema, made);
    return made;
  };
  const rebuild = (schema: Schema, mode: keyof typeof copies): Schema => {
    const { def } = (schema as z.core.$ZodTypes)._zod;
    const inner = (child: Schema): Schema => copy(child, def.type === 'union' ? 'strict' : mode);
    const changes: Record<string, unknown> = {};
    for (const key of def.type === 'intersection' && areDisjoint(def) ? ['left', 'right'] : INNER) {
      const held = Reflect.get(def, key) as Schema | Schema[] | undefined;
      if (held) changes[key] = Array.isArray(held) ? held.map(inner) : inner(held);
    }
    // Lazy schemas and an object's getters are how a schema refers to itself, so both are copied on first use.
    if (def.type === 'lazy')
      return z.lazy(() => inner((schema as z.core.$ZodLazy)._zod.innerType)).check(...checksOf(def));
    if (def.type === 'object') {
      const shape = {};
      for (const key of Object.keys(def.shape))
        Object.defineProperty(shape, key, { enumerable: true, get: () => inner(def.shape[key] as Schema) });
      changes.shape = shape;
      if (mode === 'strict') changes.catchall ??= z.never();
    }
    return Object.keys(changes).length ? z.core.clone(schema, z.core.util.mergeDefs(def, changes)) : schema;
  };
  return copy(root, 'loose') as Root;
}

/** zod pools the keys of two strict objects, but not those of anything inside them. Other intersections stay as they are. */
function areDisjoint({ left, right }: z.core.$ZodIntersectionDef): boolean {
  const [a, b] = [left, right].map((side) => (side._zod.def as Partial<z.core.$ZodObjectDef>).shape);
  return !!a && !!b && Object.keys(a).every((key) => !Object.hasOwn(b, key));
}

function checksOf(def: z.core.$ZodTypeDef): z.core.$ZodCheck<unknown>[] {
  return (def.checks ?? []) as z.core.$ZodCheck<unknown>[];
}
