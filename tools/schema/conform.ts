import { isJsonObject, type Json, type JsonObject, type JsonSchema } from '../../contracts/rules/json';
import { listOf, mapOf } from '../../contracts/rules/json-schema';
import { coerceText } from './coerce-text';
import { ISSUE, type SchemaFault, WRONG_TAG, WRONG_TYPE } from './faults';
import { admits, allOf, type Shape, shapesIn, typeOf } from './shapes';

/** A value as one schema reads it. */
interface Conformed {
  /** Coerced, and without its invented keys. */
  value: Json;
  invented: SchemaFault[];
  /** How far the value is from the schema's structure. Bounds and patterns are left to the validator. */
  distance: number;
  coercions: number;
}

type Read = (schema: Json, value: Json) => Conformed;

/**
 * Gives a function that coerces a value as `root` leads it and takes out the keys that `root` does not declare.
 * It validates nothing else, and it leaves a value alone wherever that already has the structure asked for.
 */
export function conformer(root: JsonSchema): (value: Json) => { value: Json; invented: SchemaFault[] } {
  const shapesOf = shapesIn(root);
  return (input) => {
    // Without this, a recursive union would be read once for each path through its branches.
    const readings = new Map<Json, Map<Json, Conformed>>();
    const read: Read = (schema, value) => {
      const shapes = shapesOf(schema);
      if (shapes.length === 1) return readAs(shapes[0] as Shape, value, read);
      const byValue = readings.get(schema) ?? new Map<Json, Conformed>();
      readings.set(schema, byValue);
      const reading = byValue.get(value) ?? nearest(shapes, value, read);
      byValue.set(value, reading);
      return reading;
    };
    return read(root, input);
  };
}

function nearest(shapes: Shape[], value: Json, read: Read): Conformed {
  let best = unchanged(value, WRONG_TYPE);
  for (const shape of shapes) {
    const reading = readAs(shape, value, read);
    if ((reading.distance - best.distance || reading.coercions - best.coercions) < 0) best = reading;
    if (!best.distance && !best.coercions) break;
  }
  return best;
}

function unchanged(value: Json, distance = 0): Conformed {
  return { value, invented: [], distance, coercions: 0 };
}

function readAs(shape: Shape, value: Json, read: Read): Conformed {
  if (!admits(shape, typeOf(value), value)) {
    const formats = shape.parts.map((part) => part.format);
    const meant = typeof value === 'string' ? coerceText(value, formats) : undefined;
    if (meant !== undefined && admits(shape, typeOf(meant), meant)) {
      const reading = readAs(shape, meant, read);
      return { ...reading, coercions: reading.coercions + 1 };
    }
    return unchanged(value, shape.values?.length === 1 ? WRONG_TAG : WRONG_TYPE);
  }
  if (shape.values || !shape.parts.length) return unchanged(value);
  if (Array.isArray(value)) return readArray(shape, value, read);
  return isJsonObject(value) ? readObject(shape, value, read) : unchanged(value);
}

/** Adds what was found under `key` to its parent's reading, and gives the value to put there. */
function absorb(parent: Conformed, key: string | number, child: Conformed): Json {
  for (const fault of child.invented) parent.invented.push({ ...fault, path: [key, ...fault.path] });
  parent.distance += child.distance >= WRONG_TYPE ? 1 : child.distance;
  parent.coercions += child.coercions;
  return child.value;
}

function readArray({ parts }: Shape, items: Json[], read: Read): Conformed {
  const reading = unchanged(items);
  const value = items.map((item, index) => {
    const schemas = parts.flatMap((part) => listOf(part.prefixItems)[index] ?? part.items ?? []);
    return absorb(reading, index, read(allOf(schemas), item));
  });
  if (parts.some((part) => items.length < Number(part.minItems) || items.length > Number(part.maxItems)))
    reading.distance++;
  return { ...reading, value };
}

function readObject(shape: Shape, object: JsonObject, read: Read): Conformed {
  const reading = unchanged(object);
  const value: JsonObject = {};
  let issue: string | undefined;
  for (const [key, item] of Object.entries(object)) {
    if (item === undefined) continue;
    const schema = key === '__proto__' ? undefined : schemaOfKey(shape, key);
    if (schema === undefined) {
      issue ??= inventedIssue(shape);
      reading.invented.push({
        path: [key],
        issue: key === '__proto__' ? 'is not allowed as a key' : issue,
        value: item,
      });
      reading.distance++;
      continue;
    }
    const child = read(schema, item);
    if (item === null && child.distance && shape.fields.has(key) && !shape.required.has(key)) reading.coercions++;
    else value[key] = absorb(reading, key, child);
  }
  for (const key of shape.required) if (!Object.hasOwn(value, key)) reading.distance++;
  // A validator would take the inherited `constructor` for the value of a field that was left out.
  if ([...shape.fields.keys()].some((key) => key in Object.prototype)) Object.setPrototypeOf(value, null);
  return { ...reading, value };
}

/** What `key` must hold, or `undefined` if it is invented: an object that lists its keys is closed unless it says so. */
function schemaOfKey({ parts, fields, required }: Shape, key: string): Json | undefined {
  if (fields.has(key)) return fields.get(key);
  const patterned = parts
    .flatMap((part) => Object.entries(mapOf(part.patternProperties)))
    .filter(([pattern]) => toRegExp(pattern).test(key));
  if (patterned.length) return allOf(patterned.map(([, schema]) => schema));
  const rest = parts.map((part) => part.additionalProperties ?? part.unevaluatedProperties);
  if (rest.some(Boolean)) return allOf(rest.filter(Boolean) as Json[]);
  const closed = rest.includes(false) || parts.some((part) => part.properties && !part.conditional);
  return closed && !required.has(key) ? undefined : true;
}

/** JSON Schema asks for Unicode mode, but many patterns in use are valid only outside it. */
export function toRegExp(pattern: string): RegExp {
  try {
    return new RegExp(pattern, 'u');
  } catch {
    return new RegExp(pattern);
  }
}

function inventedIssue({ fields }: Shape): string {
  const known = fields.size
    ? `The fields here are: ${[...fields.keys()].join(', ')}`
    : 'There are no named fields here';
  return `${ISSUE.unknown}. ${known}`;
}
