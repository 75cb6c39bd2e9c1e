import { lintTools } from '../../tools/lint/lint-tools';
import { readCatalog } from '../../tools/lint/read-catalog';
import { scratchFile } from './scratch';

const about = { name: 'weather', description: 'Gives the forecast for a city.' };
const schema = { type: 'object', properties: { type: { type: 'string', description: 'Rain or wind.' } } };
const flat = { ...about, parameters: schema };
const capitals = { type: 'OBJECT', properties: { type: { type: 'STRING', description: 'Rain or wind.' } } };
const expected = [{ ...about, inputSchema: schema }];

test.each([
  ["OpenAI's chat tools", [{ type: 'function', function: flat }]],
  ['a whole request', { model: 'm', tools: [{ type: 'function', function: flat }] }],
  ["OpenAI's response tools", [{ type: 'function', ...flat }, { type: 'web_search' }]],
  ["OpenAI's functions", { functions: [flat] }],
  [
    "Anthropic's tools",
    {
      tools: [
        { ...about, input_schema: schema },
        { type: 'web_search_20250305', name: 'web_search' },
      ],
    },
  ],
  ["Gemini's", { tools: [{ functionDeclarations: [{ ...about, parameters: capitals }] }, { googleSearch: {} }] }],
  ["Gemini's from Python", { function_declarations: [{ ...about, parameters_json_schema: schema }] }],
  ["Bedrock's", { toolConfig: { tools: [{ toolSpec: { ...about, inputSchema: { json: schema } } }] } }],
  ['one tool alone', flat],
])('reads %s', async (_, catalog) => {
  expect(await readCatalog(scratchFile(JSON.stringify(catalog)))).toEqual(expected);
});

test('reads a tool on each line, and UTF-16 as PowerShell writes it', async () => {
  const lines = [flat, { ...flat, name: 'tides' }].map((tool) => JSON.stringify({ type: 'function', function: tool }));
  const tools = await readCatalog(scratchFile(Buffer.from(`\ufeff${lines.join('\r\n')}`, 'utf16le')));
  expect(tools).toEqual([...expected, { ...expected[0], name: 'tides' }]);
});

test('names the line of a nested tool that has no name', async () => {
  const text = '[{"type": "function",\n"function": {"description": "x"}}]';
  await expect(readCatalog(scratchFile(text))).rejects.toThrow('line 2: this tool has no "name"');
});

test.each([
  [{ type: 'dict' }, ['JSON Schema has no type "dict" (the input).']],
  [
    { properties: { a: { items: { anyOf: [{ type: ['null', 'float'] }] } } } },
    ['JSON Schema has no type "float" (a).'],
  ],
  [{ $defs: { row: { properties: { id: { type: 5 } } } } }, ['JSON Schema has no type 5 (row.id).']],
  [{ type: 'array' }, ['Its input has the type "array", but a model sends an object.']],
  [{ ...schema, default: { type: 'rain' } }, []],
])('the types of %j', (inputSchema, messages) => {
  const findings = lintTools([{ ...about, inputSchema }]).findings.filter(({ rule }) => rule === 'invalid-schema');
  expect(findings).toMatchObject(messages.map((message) => ({ severity: 'error', message })));
});
