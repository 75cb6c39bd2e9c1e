import { z } from 'zod';
import type { Json, JsonSchema } from '../../contracts/rules/json';
import { listOf, mapOf, resolveRef } from '../../contracts/rules/json-schema';
import { PROGRAM } from '../../contracts/rules/sizes';
import { RUN_PROGRAM } from '../../contracts/wire/plan';
import { defineTool } from '../define/define';
import type { Tool } from '../tool';
import { ToolError } from '../tool-error';

const DEEPEST = 4;
/** The result types of a large catalog would cost more tokens than programs save. */
const TYPES_CHARS = 30_000;

const DESCRIPTION = `Run a JavaScript program that calls your other tools. Use it for many calls, or for large results of which you need only a part: you read only what it returns and logs.
The code is the body of an async function. Call a tool with await tools.NAME(arguments), several at once with Promise.all. A failed call throws an error with the fields error, effect and message.
There are no imports, timers, files or network. Limits: ${PROGRAM.calls} calls and ${PROGRAM.ms / 1000} s of computing.
An example of code: const rows = await Promise.all(ids.map((id) => tools.get_row({ id }))); return rows.length;`;

/** `run_program`, for an agent in code mode. The workflow runs its calls, so it has no `run` of its own. */
export function programTool(tools: readonly Tool[]): Tool {
  let room = TYPES_CHARS;
  const types = tools.flatMap(({ name, outputSchema }) => {
    const line = outputSchema ? `${name}: ${typeText(outputSchema, outputSchema, DEEPEST)}` : '';
    room -= line.length;
    return line && room >= 0 ? line : [];
  });
  const tool = defineTool({
    name: RUN_PROGRAM,
    description: types.length ? `${DESCRIPTION}\nWhat the tools return:\n${types.join('\n')}` : DESCRIPTION,
    input: z.object({
      code: z.string().min(1).max(PROGRAM.codeChars).describe('The body of an async JavaScript function.'),
    }),
    // A program's calls may be as many and as large as a whole turn's. Together, more would pass Temporal's limits.
    alone: true,
    run() {
      throw new ToolError('A program can run only within a run.');
    },
  });
  return { ...tool, program: true };
}

/** A schema as a TypeScript type, which takes a fraction of the tokens. */
function typeText(root: JsonSchema, given: Json | undefined, depth: number): string {
  const schema = mapOf(given);
  const inner = (part: Json | undefined): string => typeText(root, part, depth - 1);
  if (depth < 0) return 'unknown';
  if (typeof schema.$ref === 'string') return inner(resolveRef(root, schema.$ref));
  const values = 'const' in schema ? [schema.const] : listOf(schema.enum);
  if (values.length) return values.map((value) => JSON.stringify(value)).join(' | ');
  const branches = listOf(schema.anyOf ?? schema.oneOf);
  if (branches.length) return branches.map((branch) => typeText(root, branch, depth - 0.5)).join(' | ');
  if (schema.type === 'array') return `Array<${inner(schema.items)}>`;
  if (schema.type !== 'object') return [schema.type ?? 'unknown'].flat().join(' | ').replace('integer', 'number');
  const fields = Object.entries(mapOf(schema.properties)).map(
    ([name, field]) => `${name}${listOf(schema.required).includes(name) ? '' : '?'}: ${inner(field)}`,
  );
  return fields.length ? `{ ${fields.join(', ')} }` : `Record<string, ${inner(schema.additionalProperties)}>`;
}
