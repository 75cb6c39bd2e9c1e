import type { JsonObject } from '../contracts/rules/json';
import { clip } from '../contracts/rules/text';
import { type CallError, callTool, type Tool } from '../index';
import { refuseUnknownSettings } from '../util/options';
import { deriveMalformed, type Malformed } from './malformed-arguments';

/** The options of `checkArguments`. */
export interface CheckArgumentsOptions {
  /** Arguments that pass, to start from. Default: a guess from the schema, which cannot meet patterns or refinements. */
  valid?: JsonObject;
}

/** Malformed arguments, with the error that a model would read for them. */
export interface CheckedArguments extends Malformed {
  error: CallError;
}

const SHOWN = 20;

/**
 * Derives malformed arguments from a tool's schema, and checks that each is rejected with an error that names the field
 * and says what is wrong with it. The tool is never run. Resolves to the cases, or rejects with those that fail. It
 * breaks one rule at a time, down to five levels: types, missing and unknown fields, allowed values, common formats,
 * patterns, bounds and `multipleOf`. It does not try the branches of a union other than "this or null", a record's
 * keys, refinements, or other keywords.
 */
export async function checkArguments(tool: Tool, options: CheckArgumentsOptions = {}): Promise<CheckedArguments[]> {
  refuseUnknownSettings(options, ['valid'], 'checkArguments');
  const { valid } = options;
  if (typeof tool?.parseInput !== 'function')
    throw new Error('checkArguments takes one tool. To get the tools of an MCP server, use openAgents().');
  const inert: Tool = { ...tool, run: () => 'accepted', parseOutput: undefined, delegate: undefined };
  const refusal = valid && (await callTool(inert, valid)).error;
  if (refusal)
    throw new Error(`${tool.name} rejects the arguments given as valid: ${JSON.stringify(refusal.field_errors)}`);

  const checked: CheckedArguments[] = [];
  const problems: string[] = [];
  const cases = deriveMalformed(tool.inputSchema, valid);
  for (const malformed of cases) {
    const { error } = await callTool(inert, malformed.input);
    const problem = error
      ? problemWith(error, malformed)
      : 'was accepted, though the schema that the model sees forbids it';
    if (error) checked.push({ ...malformed, error });
    if (problem) problems.push(`  ${malformed.field ?? 'the arguments'}, ${malformed.flaw}: ${problem}`);
  }
  if (!problems.length) return checked;
  const heading = `${tool.name} gives no usable error for ${problems.length} of ${cases.length} malformed arguments.`;
  throw new Error([heading, ...problems.slice(0, SHOWN)].join('\n'));
}

function problemWith({ error, parse_error, field_errors = [] }: CallError, { field }: Malformed): string | undefined {
  if (field === undefined) return error === 'MALFORMED_ARGUMENTS' && parse_error ? undefined : `got ${error}`;
  const issues = field_errors.filter((each) => `${each.field}.`.startsWith(`${field}.`)).map(({ issue }) => issue);
  if (issues.some((issue) => !/^\s*(invalid( input| value)?)?\W*$/i.test(issue))) return undefined;
  if (issues.length) return `the error says only ${JSON.stringify(issues[0])}`;
  const hint = field_errors.length > 1 ? '. Pass { valid } if other errors hide it' : '';
  return `the error does not name the field: ${clip(JSON.stringify(field_errors), 200)}${hint}`;
}
