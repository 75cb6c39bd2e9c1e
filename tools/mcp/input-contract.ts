import { isJsonObject, type JsonObject, type JsonSchema } from '../../contracts/rules/json';
import { listOf, mapOf } from '../../contracts/rules/json-schema';
import type { FieldError } from '../../contracts/wire/outcome';
import { toContract } from '../schema/contract';
import { isParameterName, objectShapes, withObjectRoot } from '../schema/object-root';
import type { Shape } from '../schema/shapes';
import type { Tool } from '../tool';
import { ajvValidator, assertValidSchema } from './ajv-validator';
import { standIn } from './names';
import { openEmptyObjects, upgradeSchema } from './upgrade-schema';

/** Shows the model a schema that the API takes, and checks its arguments against the server's own. */
export function inputContract(original: JsonSchema): Pick<Tool, 'inputSchema' | 'parseInput'> {
  const upgraded = openEmptyObjects(upgradeSchema(original));
  assertValidSchema(upgraded);
  const shapes = objectShapes(upgraded);
  if (!shapes.length) throw new Error('its arguments are not an object');
  const validate = ajvValidator(original);
  const { parse } = toContract(upgraded, (value) => {
    const faults = validate(value);
    return faults.length ? { faults } : { value };
  });

  const root = withObjectRoot(upgraded);
  const odd = Object.keys(mapOf(root.properties)).filter((key) => !isParameterName(key));
  // A key and its stand-in trade places, so one function translates both ways and no two keys can become one.
  const swaps = new Map(
    odd.flatMap((key): [string, string][] => [
      [key, standIn(key, 64)],
      [standIn(key, 64), key],
    ]),
  );
  const swap = (key: string): string => swaps.get(key) ?? key;
  const swapKeys = (object: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(object).map(([key, value]) => [swap(key), value]));
  const swapError = (error: FieldError): FieldError => {
    const key = [...swaps.keys()].find((name) => `${error.field}.`.startsWith(`${name}.`)) ?? '';
    const issue = error.issue.replace(/(?<=fields here are: ).*/, (list) => list.split(', ').map(swap).join(', '));
    return { ...error, field: key ? swap(key) + error.field.slice(key.length) : error.field, issue };
  };

  const properties = { ...mapOf(root.properties) };
  // A stand-in loses what signs such as `<` meant.
  for (const key of odd) {
    const field = mapOf(properties[key]);
    properties[key] = {
      ...field,
      description: `The server's name for this is ${key}. ${field.description ?? ''}`.trim(),
    };
  }
  const inputSchema: JsonSchema = { ...root, properties: swapKeys(properties) };
  if (root.required) inputSchema.required = listOf(root.required).map((key) => swap(String(key)));
  if (shapes.length > 1) inputSchema.description = `${root.description ?? ''} ${describeForms(shapes, swap)}`.trim();
  return {
    inputSchema,
    async parseInput(raw) {
      const parsed = await parse(isJsonObject(raw) ? swapKeys(raw) : raw);
      if (!parsed.ok) return { ok: false, errors: parsed.errors.map(swapError) };
      if (isJsonObject(parsed.json)) return { ok: true, value: parsed.json, json: swapKeys(parsed.json) };
      return { ok: false, errors: [{ field: '(root)', issue: 'must be of type object' }] };
    },
  };
}

/** A union at the root is shown as one object, so its branches are told in words. */
function describeForms(shapes: Shape[], swap: (key: string) => string): string {
  const forms = shapes.map(({ fields, required }) =>
    [...new Set([...fields.keys(), ...required])].map((key) => {
      const tag = mapOf(fields.get(key)).const;
      return `${swap(key)}${required.has(key) ? '' : '?'}${tag === undefined ? '' : `: ${JSON.stringify(tag)}`}`;
    }),
  );
  return `Use one of these forms, where ? marks an optional field: ${forms.map((form) => `{ ${form.join(', ')} }`).join(' or ')}.`;
}
