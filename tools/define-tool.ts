import type { z } from 'zod';
import type { Json, JsonObject, JsonSchema } from '../contracts/json';
import { mapOf } from '../contracts/json-schema';
import { refuseUnknownSettings } from '../contracts/settings';
import { assembleTool, TOOL_SETTINGS } from './assemble-tool';
import type { Image } from './image';
import { toFieldErrors } from './schema/field-errors';
import { isParameterName, withObjectRoot } from './schema/object-root';
import { shapesIn } from './schema/shapes';
import { zodContract } from './schema/zod-contract';
import { validateWithZod } from './schema/zod-faults';
import { assertZod, outputJsonSchema } from './schema/zod-json-schema';
import type { Parsed, PolicyOptions, RunContext, Tool, ToolBehaviour, ToolContext } from './tool';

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

export interface ToolDefinition<Input extends Schema = Schema, Output extends Schema = Schema>
  extends PolicyOptions,
    Pick<Behaviour<Input, Output>, 'key' | 'upgrade'> {
  /** Up to 128 letters, digits, `_` and `-`. */
  name: string;
  /** Default 1. Raise it when the arguments or their meaning change. */
  version?: number;
  /** What the model reads to decide when and how to call the tool. */
  description: string;
  /** An object schema. It is both what the model is shown and what its arguments are checked against. */
  input: Input;
  /** Checks each result. Keys that it does not declare are dropped. */
  output?: Output;
  /** Does the work. Throw a `ToolError` for a failure that left no effect. */
  run: After<Output, Behaviour<Input, Output>['run']>;
  /** For `once`: finds out whether an attempt that ended without an answer took effect. */
  reconcile?: After<Output, Behaviour<Input, Output>['reconcile']>;
  /** Undoes an applied call. It is retried, so it must be safe to repeat. `result` is the call's result as JSON. */
  compensate?(args: z.output<Input>, result: Recorded<z.output<Output>>, context: ToolContext): unknown;
  /** Holds a call until a person approves it. */
  needsApproval?: boolean | ((args: z.output<Input>, run: { context: RunContext }) => boolean | Promise<boolean>);
  /** What the model gets, labelled as a fallback, when the attempts are used up. */
  fallback?: Value<z.input<Output>> | ((args: z.output<Input>) => z.input<Output> | Promise<z.input<Output>>);
  /** Why this version should no longer be used. */
  deprecated?: string;
}

/** Makes a tool. A definition that could not work throws here, at start-up, with the fix. */
export function defineTool<Input extends Schema, Output extends Schema = Schema>(
  definition: ToolDefinition<Input, Output>,
): Tool<z.output<Input>, z.input<Output>> {
  const { name, input, output } = definition;
  const owner = `Tool ${JSON.stringify(name)}`;
  refuseUnknownSettings(definition, [...TOOL_SETTINGS, 'input', 'output', 'run'], owner);
  if (output !== undefined) assertZod(output, `${owner}: output`);
  const contract = zodContract(input, `${owner}: input`);
  const checks = {
    inputSchema: toolSchema(contract.jsonSchema, owner),
    parseInput: contract.parse as Tool['parseInput'],
    ...(output && {
      outputSchema: outputJsonSchema(output),
      parseOutput: (result: unknown) => parseOutput(output, result),
    }),
  };
  return assembleTool(definition, checks, owner) as Tool<z.output<Input>, z.input<Output>>;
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
