import type { Tool as Listed } from '@modelcontextprotocol/client';
import { isJsonObject, type JsonObject, type JsonSchema } from '../../contracts/json';
import { mapOf } from '../../contracts/json-schema';
import type { FieldError } from '../../contracts/outcome';
import { type Effect, RESERVED_TOOL_NAMES } from '../../contracts/plan';
import type { Redact } from '../../contracts/redact';
import { withoutUndefined } from '../../contracts/settings';
import { assembleTool } from '../assemble-tool';
import { toFieldErrors } from '../schema/field-errors';
import { TOOL_NAME } from '../schema/object-root';
import type { Tool, ToolContext } from '../tool';
import { ajvValidator } from './ajv-validator';
import { type Connection, RAN_BEFORE_FAILING } from './connection';
import { inputContract } from './input-contract';
import { standIn } from './names';
import { type McpOptions, type McpToolOptions, SHARED_SETTINGS } from './options';
import { readError, readResult } from './read-result';

/** Stands for a result that broke its schema. The server's data is checked before images and text are joined to it. */
class Violation {
  constructor(readonly errors: FieldError[]) {}
}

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
  const settings = { name: 'blank', description: 'Blank.', run: () => null, ...chosenFor(listed, options) };
  assembleTool(settings, NO_CHECKS, `the settings for ${listed.name}`);
}

/** One of a server's tools as a `Tool`. Throws if it cannot be used. */
export function adaptTool(listed: JsonObject, options: McpOptions, connection: Connection, redact: Redact): Tool {
  const { name, description, title, inputSchema, outputSchema } = listed;
  if (!isJsonObject(inputSchema)) throw new Error('it has no input schema');
  if (mapOf(listed.execution).taskSupport === 'required') throw new Error('it runs only as an MCP task');
  const chosen = chosenFor(listed, options);
  const validate = isJsonObject(outputSchema) ? ajvValidator(outputSchema) : undefined;

  const run = async (args: unknown, { signal }: ToolContext): Promise<unknown> => {
    const result = await connection.call(listed as Listed, args as JsonObject, tool.policy, signal);
    if (result.isError) {
      const error = readError(result, redact);
      const mayHaveActed = chosen.errorEffect === 'unknown' || RAN_BEFORE_FAILING.test(error.message);
      throw chosen.effect === 'once' && mayHaveActed ? new Error(error.message) : error;
    }
    if (validate && result.structuredContent === undefined)
      return new Violation([{ field: '(root)', issue: 'is missing: the server sent no structured content' }]);
    const faults = validate?.(result.structuredContent) ?? [];
    return faults.length ? new Violation(toFieldErrors(faults)) : readResult(result);
  };
  const settings = {
    name: toolName(`${options.prefix ?? `${options.name}_`}${name}`),
    description: String([description, title].find((text) => typeof text === 'string' && text.trim()) ?? name),
    ...chosen,
    run,
  };
  const output = validate && { outputSchema: outputSchema as JsonSchema, parseOutput };
  const tool: Tool = assembleTool(settings, { ...inputContract(inputSchema), ...output }, settings.name);
  return tool;
}

const parseOutput: Tool['parseOutput'] = async (value) =>
  value instanceof Violation ? { ok: false, errors: value.errors } : { ok: true, value };

function toolName(name: string): string {
  return TOOL_NAME.test(name) && !RESERVED_TOOL_NAMES.includes(name) ? name : standIn(name, 128);
}

function effectOf({ readOnlyHint, idempotentHint }: JsonObject): Effect {
  if (readOnlyHint === true) return 'read';
  return idempotentHint === true ? 'idempotent' : 'once';
}
