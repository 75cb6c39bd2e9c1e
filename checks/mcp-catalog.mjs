// Loads every definition of GitHub's MCP server through the built package, and checks what a model would be shown.
// Usage: node checks/mcp-catalog.mjs DATA_FOLDER, where the folder, or its mcp/, holds github-tools.json.
import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { mcpTools } from 'perdure';

const EXPECTED = 117;
const data = process.argv[2] ?? '';
const file = ['github-tools.json', 'mcp/github-tools.json'].map((name) => join(data, name)).find(existsSync);
assert.ok(file, 'Pass the folder that holds github-tools.json.');
const definitions = JSON.parse(readFileSync(file, 'utf8')).tools;

/** A value that fits `schema`, with every optional field. */
function sample(schema) {
  const branch = (schema.oneOf ?? schema.anyOf)?.[0];
  if (branch) return sample({ ...schema, oneOf: undefined, anyOf: undefined, ...branch });
  if (schema.enum) return schema.enum[0];
  const type = [schema.type].flat()[0];
  if (type === 'object')
    return Object.fromEntries(Object.entries(schema.properties ?? {}).map(([key, field]) => [key, sample(field)]));
  if (type === 'array') return [sample(schema.items ?? {})];
  if (type === 'number' || type === 'integer') return schema.minimum ?? 1;
  return type === 'boolean' ? true : 'text';
}

const folder = mkdtempSync(join(tmpdir(), 'perdure-mcp-'));
const pages = [0, 1, 2].map((page) => ({
  tools: definitions.slice(page * 50, page * 50 + 50),
  nextCursor: page < 2 ? String(page + 1) : undefined,
}));
writeFileSync(join(folder, 'script.json'), JSON.stringify({ pages }));
const args = [fileURLToPath(new URL('../test/mcp/scripted-server.mjs', import.meta.url)), join(folder, 'script.json')];
const warnings = [];
const started = performance.now();
const source = mcpTools({ name: 'github', command: process.execPath, args });
const { tools, close } = await source.open({ warn: (text) => warnings.push(text) });
const ms = Math.round(performance.now() - started);

try {
  assert.deepEqual(warnings, []);
  assert.equal(tools.length, EXPECTED);
  for (const { name, inputSchema, annotations } of definitions) {
    const tool = tools.find((one) => one.name === `github_${name}`);
    const shown = tool.inputSchema;
    assert.ok(shown.type === 'object' && !shown.oneOf && !shown.anyOf && !shown.allOf, `${name}: root`);
    assert.deepEqual(Object.keys(shown.properties), Object.keys(inputSchema.properties ?? {}), `${name}: parameters`);
    assert.equal(tool.policy.effect === 'read', annotations?.readOnlyHint === true, `${name}: effect`);

    const input = sample(inputSchema);
    assert.deepEqual(await tool.parseInput(input), { ok: true, value: input, json: input }, `${name}: valid input`);
    const { errors } = await tool.parseInput({ ...input, invented: 1 });
    assert.deepEqual(
      errors?.map(({ field }) => field),
      ['invented'],
      `${name}: invented key`,
    );
    const echo = JSON.parse(await tool.run(input, { signal: new AbortController().signal }));
    assert.deepEqual([echo.name, echo.args], [name, input], `${name}: call`);
  }
  console.log(`${tools.length} MCP definitions loaded in ${ms} ms. Each was checked and called.`);
} finally {
  await close();
  rmSync(folder, { recursive: true });
}
