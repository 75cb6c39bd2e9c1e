import { isJsonObject, type JsonObject } from '../../contracts/json';
import { mapOf } from '../../contracts/json-schema';
import type { ToolSummary } from '../../contracts/plan';
import { type Located, readJsonFile } from './json-file';

/** A tool as an MCP server lists it. */
export interface CatalogTool extends ToolSummary {
  /** MCP's hints, such as `readOnlyHint`. */
  annotations?: JsonObject;
}

const SHAPE = '{ "tools": [{ "name", "description", "inputSchema" }] }';

/** Reads tools from a JSON file: `{ tools }`, an MCP `tools/list` response, or a plain array. */
export async function readCatalog(path: string): Promise<CatalogTool[]> {
  const [root, second] = await readJsonFile(path);
  if (!root || second) throw new Error(`${path} must hold one JSON value, like ${SHAPE}.`);
  return toCatalog((root.field('result') ?? root).field('tools') ?? root);
}

export function toCatalog(list: Located): CatalogTool[] {
  const entries = list.items();
  if (!entries) throw new Error(`${list.where()}: expected a list of tools, like ${SHAPE}.`);
  const names = new Set<string>();
  return entries.map(({ value, where }) => {
    const tool = mapOf(value);
    const { name, annotations } = tool;
    const description = tool.description ?? '';
    // Anthropic's and OpenAI's names for it. To overlook them would pass a tool as having no parameters.
    const inputSchema = tool.inputSchema ?? tool.input_schema ?? tool.parameters ?? {};
    const fault = (problem: string): Error => new Error(`${where()}: ${problem}.`);
    if (typeof name !== 'string' || !name.trim()) throw fault(`this tool has no "name". Write tools like ${SHAPE}`);
    if (names.has(name)) throw fault(`a second tool is named ${name}. Rename or remove one`);
    if (typeof description !== 'string') throw fault(`the "description" of ${name} must be a text`);
    if (!isJsonObject(inputSchema)) throw fault(`the "inputSchema" of ${name} must be a JSON Schema object`);
    names.add(name);
    return { name, description, inputSchema, ...(isJsonObject(annotations) && { annotations }) };
  });
}
