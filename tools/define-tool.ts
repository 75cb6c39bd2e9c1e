import type { z } from 'zod';
import { type Json, type JsonObject, type JsonSchema, jsonBytes } from '../contracts/json';
import { mapOf } from '../contracts/json-schema';
import type { ToolSummary } from '../contracts/plan';
import { formatBytes, MAX } from '../contracts/sizes';
import type { Image } from './image';
import { POLICY_SETTINGS, toPolicy } from './policy';
import { toFieldErrors } from './schema/field-errors';
import { isParameterName, TOOL_NAME, withObjectRoot } from './schema/object-root';
import { shapesIn } from './schema/shapes';
import { zodContract } from './schema/zod-contract';
import { validateWithZod } from './schema/zod-faults';
import { assertZod, outputJsonSchema } from './schema/zod-json-schema';
import { refuseUnknownSettings } from './settings';
import type { Parsed, ParsedInput, PolicyOptions, RunContext, Tool, ToolBehaviour, ToolContext } from './tool';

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

export interface ToolDefinition<Input extends Schema = Schema, Output extends Schema = Schema>
  extends PolicyOptions,
    Omit<ToolBehaviour<z.output<Input>, z.input<Output>>, 'compensate'> {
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
  /** Undoes an applied call. It is retried, so it must be safe to repeat. `result` is the call's result as JSON. */
  compensate?(args: z.output<Input>, result: Recorded<z.output<Output>>, context: ToolContext): unknown;
  /** Holds a call until a person approves it. */
  needsApproval?: boolean | ((args: z.output<Input>, run: { context: RunContext }) => boolean | Promise<boolean>);
  /** What the model gets, labelled as a fallback, when the attempts are used up. */
  fallback?: Value<z.input<Output>> | ((args: z.output<Input>) => z.input<Output> | Promise<z.input<Output>>);
  /** Why this version should no longer be used. */
  deprecated?: string;
}

const FUNCTIONS = ['run', 'key', 'reconcile', 'compensate', 'upgrade'] as const;
const OTHERS = ['name', 'version', 'description', 'input', 'output', 'needsApproval', 'fallback', 'deprecated'];

/** Makes a tool. A definition that could not work throws here, at start-up, with the fix. */
export function defineTool<Input extends Schema, Output extends Schema = Schema>(
  definition: ToolDefinition<Input, Output>,
): Tool<z.output<Input>, z.input<Output>> {
  const { name, version = 1, description, input, output, needsApproval, fallback, deprecated } = definition;
  const owner = `Tool ${JSON.stringify(name)}`;
  refuseUnknownSettings(definition, [...OTHERS, ...FUNCTIONS, ...POLICY_SETTINGS], owner);
  const policy = toPolicy(definition, owner);
  const fault = definitionFault(definition as ToolDefinition);
  if (fault) throw new Error(`${owner}: ${fault}.`);
  if (output !== undefined) assertZod(output, `${owner}: output`);
  const contract = zodContract(input, `${owner}: input`);
  const summary = {
    name,
    description: description.toWellFormed(),
    inputSchema: toolSchema(contract.jsonSchema, owner),
  };
  refuseOversized(summary, owner);
  const functions = FUNCTIONS.flatMap((key) => (definition[key] ? [[key, definition[key].bind(definition)]] : []));
  return {
    ...summary,
    ...(Object.fromEntries(functions) as ToolBehaviour<z.output<Input>, z.input<Output>>),
    version,
    policy,
    parseInput: contract.parse as (raw: unknown) => Promise<ParsedInput<z.output<Input>>>,
    ...(output && { outputSchema: outputJsonSchema(output), parseOutput: (result) => parseOutput(output, result) }),
    ...(needsApproval && { needsApproval: needsApproval === true ? () => true : needsApproval }),
    ...(fallback !== undefined && {
      fallback: typeof fallback === 'function' ? (fallback as () => unknown) : () => fallback,
    }),
    ...(deprecated && { deprecated }),
  };
}

function definitionFault(definition: ToolDefinition): string | undefined {
  const { name, version = 1, description, effect, needsApproval = false, deprecated = '' } = definition;
  if (typeof name !== 'string' || !TOOL_NAME.test(name)) return 'a name must be 1 to 128 letters, digits, _ or -';
  if (!Number.isSafeInteger(version) || version < 1) return 'version must be a whole number of at least 1';
  if (typeof description !== 'string' || !description.trim())
    return 'add a description that tells the model what it does';
  for (const key of FUNCTIONS)
    if (typeof definition[key] !== 'function' && (key === 'run' || definition[key] !== undefined))
      return `${key} must be a function`;
  for (const key of ['key', 'reconcile'] as const)
    if (definition[key] && effect !== 'once')
      return `${key} is used only by run-once tools. Add effect: 'once', or remove it`;
  if (definition.compensate && effect === 'read')
    return "a 'read' tool has nothing to undo. Remove compensate, or change effect";
  if (!['boolean', 'function'].includes(typeof needsApproval)) return 'needsApproval must be true, false or a function';
  return typeof deprecated === 'string' ? undefined : 'deprecated must be a text that says what to use instead';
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

export function refuseOversized(summary: ToolSummary, owner: string): void {
  const bytes = jsonBytes(summary);
  if (bytes <= MAX.toolBytes) return;
  const size = `${formatBytes(bytes)}, over the limit of ${formatBytes(MAX.toolBytes)}`;
  throw new Error(
    `${owner}: its description and schema are ${size}. Shorten them, or move long lists into a lookup tool.`,
  );
}

async function parseOutput(schema: Schema, result: unknown): Promise<Parsed<unknown>> {
  const verdict = await validateWithZod(schema, result);
  return verdict.faults ? { ok: false, errors: toFieldErrors(verdict.faults) } : { ok: true, value: verdict.value };
}
