import { isJsonObject, type Json, type JsonObject } from '../../contracts/rules/json';
import { mapOf } from '../../contracts/rules/json-schema';
import type { ToolSummary } from '../../contracts/wire/plan';
import { type Located, readJsonFile } from './json-file';
import { subschemas } from './subschemas';

/** A tool as an MCP server lists it. */
export interface CatalogTool extends ToolSummary {
  /** MCP's hints, such as `readOnlyHint`. */
  annotations?: JsonObject;
}

/** A tool's definition, out of its wrappers. Gemini writes types in capitals. */
type CatalogEntry = { tool: Located; isGemini: boolean };

const SHAPE = '{ "tools": [{ "name", "description", "inputSchema" }] }';
const GEMINI_WRAPPERS = ['functionDeclarations', 'function_declarations'];
/** The fields in which MCP, Anthropic, OpenAI, Bedrock and Gemini hold a tool or a list of them. */
const WRAPPERS = ['result', 'toolConfig', 'tools', 'functions', 'function', 'custom', 'toolSpec', ...GEMINI_WRAPPERS];
/** To overlook one of these would pass a tool as having no parameters. */
const SCHEMA_FIELDS = ['inputSchema', 'input_schema', 'parameters', 'parametersJsonSchema', 'parameters_json_schema'];
/** Entries that name a provider's own tool, or a cache point, and so define nothing. */
const PROVIDER_FIELDS = /^(?:cachePoint|google_?search\w*|code_?execution|url_?context)$/i;
/** Anthropic's own tools have a name too, and a type such as `web_search_20250305`. */
const DATED_TYPE = /_\d{8}$/;

/** Reads tools from a JSON or JSON Lines file, as MCP, Anthropic, OpenAI, Gemini or Bedrock lists them. */
export async function readCatalog(path: string): Promise<CatalogTool[]> {
  const values = await readJsonFile(path);
  const [root] = values;
  if (!root) throw new Error(`${path} is empty. Write tools like ${SHAPE}.`);
  const entries = values.flatMap((value) => entriesIn(value));
  const isList = ((root.field('result') ?? root).field('tools') ?? root).items();
  if (!isList && !entries.some(({ tool }) => tool.field('name'))) throw notAList(root);
  return toTools(entries);
}

export function toCatalog(list: Located): CatalogTool[] {
  if (!list.items()) throw notAList(list);
  return toTools(entriesIn(list));
}

const notAList = ({ where }: Located): Error => new Error(`${where()}: expected a list of tools, like ${SHAPE}.`);

function entriesIn(located: Located, isGemini = false): CatalogEntry[] {
  const items = located.items();
  if (items) return items.flatMap((item) => entriesIn(item, isGemini));
  const fields = mapOf(located.value);
  const hasSchema = SCHEMA_FIELDS.some((name) => name in fields);
  const wrappers = hasSchema ? [] : WRAPPERS.filter((name) => fields[name] && typeof fields[name] === 'object');
  if (wrappers.length)
    return wrappers.flatMap((name) => entriesIn(located.field(name) as Located, GEMINI_WRAPPERS.includes(name)));
  const isProviders =
    (typeof fields.type === 'string' && !['function', 'custom'].includes(fields.type) && !fields.name) ||
    DATED_TYPE.test(String(fields.type)) ||
    Object.keys(fields).some((name) => PROVIDER_FIELDS.test(name));
  return isProviders && !hasSchema && !fields.description ? [] : [{ tool: located, isGemini }];
}

function toTools(entries: CatalogEntry[]): CatalogTool[] {
  const names = new Set<string>();
  return entries.map(({ tool: { value, where }, isGemini }) => {
    const tool = mapOf(value);
    const { name, annotations } = tool;
    const description = tool.description ?? '';
    const inputSchema = schemaOf(tool);
    const fault = (problem: string): Error => new Error(`${where()}: ${problem}.`);
    if (typeof name !== 'string' || !name.trim()) throw fault(`this tool has no "name". Write tools like ${SHAPE}`);
    if (names.has(name)) throw fault(`a second tool is named ${name}. Rename or remove one`);
    if (typeof description !== 'string') throw fault(`the "description" of ${name} must be a text`);
    if (!isJsonObject(inputSchema)) throw fault(`the "inputSchema" of ${name} must be a JSON Schema object`);
    names.add(name);
    if (isGemini)
      for (const { schema } of subschemas(inputSchema))
        if (typeof schema.type === 'string') schema.type = schema.type.toLowerCase();
    return { name, description, inputSchema, ...(isJsonObject(annotations) && { annotations }) };
  });
}

function schemaOf(tool: JsonObject): Json {
  const schema = SCHEMA_FIELDS.map((name) => tool[name]).find((value) => value !== undefined && value !== null) ?? {};
  // Bedrock wraps it once more.
  return mapOf(schema).json ?? schema;
}
