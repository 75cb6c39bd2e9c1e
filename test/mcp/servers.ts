import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mcpTools } from '../../tools/mcp/mcp-tools';

export const cleanups = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'perdure-mcp-'));
  cleanups.push(() => rmSync(folder, { recursive: true }));
  return folder;
}

export async function open(options) {
  const warnings = [];
  const { tools, close } = await mcpTools({ name: 'test', prefix: '', ...options }).open({
    warn: (text) => warnings.push(text),
  });
  cleanups.push(close);
  const tool = (name) => tools.find((one) => one.name === name);
  const call = async (name, raw = {}, signal = new AbortController().signal) => {
    const parsed = await tool(name).parseInput(raw);
    if (!parsed.ok) throw new Error(JSON.stringify(parsed.errors));
    return tool(name).run(parsed.value, { signal, attempt: 1, idempotencyKey: 'k', runId: 'r', context: {} });
  };
  return { tools, names: tools.map(({ name }) => name), warnings, tool, call, close };
}

export async function scripted({ tools, pages = [{ tools }], answers }, options = {}) {
  const folder = tempFolder();
  const [script, log] = [join(folder, 'script.json'), join(folder, 'log')];
  writeFileSync(script, JSON.stringify({ pages, answers, log }));
  const server = await open({
    command: process.execPath,
    args: [join(__dirname, 'scripted-server.mjs'), script],
    ...options,
  });
  const received = (method) =>
    readFileSync(log, 'utf8')
      .split('\n')
      .filter((line) => line === method).length;
  return { ...server, received, script };
}

export const listed = (name, rest = {}) => ({ name, inputSchema: { type: 'object', properties: {} }, ...rest });
export const READ = { annotations: { readOnlyHint: true } };
export const failure = (promise) =>
  promise.then(
    (value) => Promise.reject(new Error(`It did not fail, and gave ${JSON.stringify(value)}`)),
    (error) => error,
  );
