import type { Tool as Listed } from '@modelcontextprotocol/client';
import { isJsonObject, type Json, type JsonObject } from '../../contracts/rules/json';
import { mapOf } from '../../contracts/rules/json-schema';
import type { FieldError } from '../../contracts/wire/outcome';
import { type Effect, RESERVED_TOOL_NAMES } from '../../contracts/wire/plan';
import { withoutUndefined } from '../../util/options';
import type { Redact } from '../../util/redact';
import { assembleTool } from '../define/assemble';
import { toFieldErrors } from '../schema/field-errors';
import { TOOL_NAME } from '../schema/object-root';
import type { Tool, ToolContext } from '../tool';
import { ajvValidator } from './ajv-validator';
import { type McpConnection, RAN_BEFORE_FAILING } from './connection';
import { assertValidHeaders } from './header-fields';
import { inputContract } from './input-contract';
import { mendSchema } from './mend-schema';
import { standIn } from './names';
import { type McpOptions, type McpToolOptions, SHARED_SETTINGS } from './options';
import { readError, readResult } from './read-result';

const NO_CHECKS = { inputSchema: {} } as Tool;

/** What the user chose for a tool, over what its annotations say. */
function chosenFor({ name, annotations }: JsonObject, options: McpOptions): McpToolOptions & { effect: Effect } {
  const own = withoutUndefined(options.tools?.[String(name)]);
  const shared = withoutUndefined(Object.fromEntries(SHARED_SETTINGS.map((key) => [key, options[key]])));
  const effect = own.effect ?? options.effect ?? effectOf(mapOf(annotations));
  const retry = { ...options.retry, ...own.retry };
  return { ...shared, ...(effect !== 'once' && { settle: undefined }), ...own, retry, effect };
}

/** Throws for a mistake in the user's settings. A blank tool carries them, so that no fault of the server's counts. */
export function checkSettings(listed: JsonObject, options: McpOptions): void {
  const { errorEffect: _, ...chosen } = chosenFor(listed, options);
  const settings = { name: 'blank', description: 'Blank.', run: () => null, ...chosen };
  assembleTool(settings, () => NO_CHECKS, `the settings for ${listed.name}`);
}

/** One of a server's tools as a `Tool`. Throws if it cannot be used. */
export function adaptTool(listed: JsonObject, options: McpOptions, connection: McpConnection, redact: Redact): Tool {
  const { name, description, title, inputSchema, outputSchema } = listed;
  if (mapOf(listed.execution).taskSupport === 'required') throw new Error('it runs only as an MCP task');
  if (options.url) assertValidHeaders(inputSchema);
  const { errorEffect, ...chosen } = chosenFor(listed, options);
  const faultsIn = outputCheck(outputSchema);

  const run = async (args: unknown, { signal }: ToolContext): Promise<unknown> => {
    const result = await connection.call(listed as Listed, args as JsonObject, tool.policy, signal);
    if (result.isError) {
      const error = readError(result, redact);
      const mayHaveActed = errorEffect === 'unknown' || RAN_BEFORE_FAILING.test(error.message);
      throw chosen.effect === 'once' && mayHaveActed ? new Error(error.message) : error;
    }
    const faults = faultsIn(result.structuredContent);
    if (!faults.length) return readResult(result);
    const warning = "The call ran, but its result does not fit the server's own schema.";
    return { warning, field_errors: faults, result: readResult(result) };
  };
  const settings = {
    name: toolName(`${options.prefix ?? `${options.name}_`}${name}`),
    description: String([description, title].find((text) => typeof text === 'string' && text.trim()) ?? name),
    ...chosen,
    run,
  };
  const output = isJsonObject(outputSchema) && { outputSchema };
  const tool: Tool = assembleTool(
    settings,
    () => ({ ...inputContract(mendSchema(inputSchema)), ...output }),
    settings.name,
  );
  return tool;
}

/** The faults of a result by the server's own schema. A schema that cannot be used finds none. */
function outputCheck(schema: Json | undefined): (data: unknown) => FieldError[] {
  try {
    if (!isJsonObject(schema)) return () => [];
    const validate = ajvValidator(mendSchema(schema));
    const missing = { field: '(root)', issue: 'is missing: the server sent no structured content' };
    const ifAbsent = schema.type === 'object' ? [missing] : [];
    return (data) => (data === undefined ? ifAbsent : toFieldErrors(validate(data)));
  } catch {
    return () => [];
  }
}

function toolName(name: string): string {
  return TOOL_NAME.test(name) && !RESERVED_TOOL_NAMES.includes(name) ? name : standIn(name, 128);
}

function effectOf({ readOnlyHint, idempotentHint }: JsonObject): Effect {
  if (readOnlyHint === true) return 'read';
  return idempotentHint === true ? 'idempotent' : 'once';
}
