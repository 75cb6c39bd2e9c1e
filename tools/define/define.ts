import type { z } from 'zod';
import type { Json, JsonObject, JsonSchema } from '../../contracts/rules/json';
import { mapOf } from '../../contracts/rules/json-schema';
import type { Image } from '../result/image';
import { toFieldErrors } from '../schema/field-errors';
import { isPlainSchema } from '../schema/is-plain';
import { isParameterName, withObjectRoot } from '../schema/object-root';
import { shapesIn } from '../schema/shapes';
import { zodContract } from '../schema/zod-contract';
import { validateWithZod } from '../schema/zod-faults';
import { assertZod, outputJsonSchema } from '../schema/zod-json-schema';
import type { Parsed, PolicyOptions, RunContext, SharingOptions, Tool, ToolBehaviour, ToolContext } from '../tool';
import { assembleTool } from './assemble';

type Schema = z.core.$ZodType;

/** A result as history gives it back. */
type Recorded<T> = unknown extends T
  ? unknown
  : T extends Date | bigint | Image
    ? string
    : T extends Uint8Array | ReadonlyMap<unknown, unknown> | ReadonlySet<unknown> | Error
      ? Json
      : { [Key in keyof T]: Recorded<T[Key]> };

/** Anything, in a form that lets TypeScript still type the parameters of a function given in its place. */
type Value<T> = unknown extends T ? NonNullable<unknown> | null : T;

/** `T`, worked out only once `Known` is inferred. Otherwise a returned `'sent'` widens to `string` and fits no enum. */
type After<Known, T> = [Known] extends [unknown] ? T : T;

type Behaviour<Input extends Schema, Output extends Schema> = ToolBehaviour<z.output<Input>, z.input<Output>>;

/** What `defineTool` takes. */
export interface ToolDefinition<Input extends Schema = Schema, Output extends Schema = Schema>
  extends PolicyOptions,
    SharingOptions,
    Pick<Behaviour<Input, Output>, 'key' | 'upgrade'> {
  /** Up to 128 letters, digits, `_` and `-`. */
  name: string;
  /**
   * Default 1. Raise it when a valid call becomes invalid or changes its meaning, as when a transform changes. A new
   * optional parameter or a better description needs no new version.
   */
  version?: number;
  /** What the model reads to decide when and how to call the tool. */
  description: string;
  /**
   * An object schema. It is both what the model is shown and what its arguments are checked against. A field that it
   * does not declare is an error at every depth, except in `z.looseObject()`, `.catchall()` and `z.record()`, which
   * take any but `__proto__`. Arguments may hold 100,000 values.
   */
  input: Input;
  /** Checks each result or delivery. Fields that it does not declare are dropped. */
  output?: Output;
  /** Does the work. Throw a `ToolError` for a failure that left no effect. */
  run: After<Output, Behaviour<Input, Output>['run']>;
  /** For `once`: finds out whether an attempt that ended without an answer took effect. */
  reconcile?: After<Output, Behaviour<Input, Output>['reconcile']>;
  /** Undoes an applied call. It is retried, so it must be safe to repeat. `result` is the call's result as JSON. */
  compensate?(args: z.output<Input>, result: Recorded<z.output<Output>>, context: ToolContext): unknown;
  /** Holds a call until a person approves it. If the function throws, the call needs approval. */
  needsApproval?: boolean | ((args: z.output<Input>, run: { context: RunContext }) => boolean | Promise<boolean>);
  /** What the model gets, labelled as a fallback, when the attempts are used up. */
  fallback?: Value<z.input<Output>> | ((args: z.output<Input>) => z.input<Output> | Promise<z.input<Output>>);
  /** Why this version should no longer be used. */
  deprecated?: string;
}

/**
 * Makes a tool. A definition that could not work throws here, at start-up, with the fix.
 *
 * - Refused in `input`: anything but an object at the root; a top-level name that is not 1 to 64 letters, digits, `_`,
 *   `.` or `-`; `z.date()`, `z.bigint()`, `z.map()`, `z.set()` and `z.custom()`; an intersection that nothing
 *   satisfies. Use a JSON type with `.transform()` or `.refine()`, such as `z.iso.datetime()` for a date.
 * - A value is converted only where its own type is not accepted, so `null` stays in a nullable field. `z.coerce`,
 *   `z.preprocess` and `.catch()` apply afterwards, and may accept more.
 * - A refinement or transform that throws rejects the arguments. An async one that rejects gives `EXECUTION_FAILED`.
 * - The schema runs again only after an approval, after a deploy has changed it, or to rebuild a value that is not
 *   plain data, a `Date`, `URL`, `Map`, `Set`, `BigInt` or bytes.
 * - In a union of intersections, or inside an intersection, zod can take the first branch that fits and drop the other
 *   fields. Order those branches from most to fewest fields.
 * - In a result, `undefined` becomes `null` or is left out. `Date`, `BigInt`, `NaN` and `Infinity` become text, a `Map`
 *   an object (or pairs), a `Set` an array, an `Error` `{ name, message }`, bytes `{ base64 }` and a lone surrogate
 *   U+FFFD. A cycle, a getter that throws, and what is too deep or past 10 million values become a note.
 * - TypeScript widens what a function with no parameters returns. If `run: () => ({ state: 'sent' })` does not fit an
 *   enum in `output`, write `'sent' as const`.
 */
export function defineTool<Input extends Schema, Output extends Schema = Schema>(
  definition: ToolDefinition<Input, Output>,
): Tool<z.output<Input>, z.input<Output>> {
  const owner = `Tool ${JSON.stringify(definition?.name)}`;
  const tool = assembleTool(definition, () => zodChecks(definition.input, definition.output, owner), owner);
  const hasOwnCheck =
    definition.key || typeof definition.needsApproval === 'function' || !isPlainSchema(definition.input);
  return (hasOwnCheck ? tool : { ...tool, hasPlainCheck: true }) as Tool<z.output<Input>, z.input<Output>>;
}

function zodChecks(input: Schema, output: Schema | undefined, owner: string) {
  if (output !== undefined) assertZod(output, `${owner}: output`);
  const contract = zodContract(input, `${owner}: input`);
  return {
    inputSchema: toolSchema(contract.jsonSchema, owner),
    parseInput: contract.parse as Tool['parseInput'],
    ...(output && {
      outputSchema: outputJsonSchema(output),
      parseOutput: (result: unknown) => parseOutput(output, result),
    }),
  };
}

function toolSchema(schema: JsonSchema, owner: string): JsonSchema {
  const shapes = shapesIn(schema)(schema);
  if (shapes.length !== 1 || String(shapes[0]?.types) !== 'object') {
    const found = shapes.length > 1 ? 'a union' : 'no object';
    throw new Error(`${owner}: input is ${found}, which model APIs refuse. Wrap it: z.object({ value: ... }).`);
  }
  const root: JsonObject = withObjectRoot(schema);
  if (root.properties) root.additionalProperties ??= false;
  const key = Object.keys(mapOf(root.properties)).find((name) => !isParameterName(name));
  if (key === undefined) return root;
  throw new Error(`${owner}: rename the parameter ${JSON.stringify(key)}. Use 1 to 64 letters, digits, _, . or -.`);
}

async function parseOutput(schema: Schema, result: unknown): Promise<Parsed<unknown>> {
  const verdict = await validateWithZod(schema, result);
  return verdict.faults ? { ok: false, errors: toFieldErrors(verdict.faults) } : { ok: true, value: verdict.value };
}
