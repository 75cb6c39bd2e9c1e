import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import Database from 'libsql';
import { indexDocuments } from '../../tools/builtin/documents/index-documents';
import { documentSearchTool } from '../../tools/builtin/documents/search-tool';

const roots: string[] = [];
afterAll(() => {
  for (const root of roots) rmSync(root, { recursive: true, force: true });
});

/** Calls the tool through both of its contracts. */
export async function call(tool, args) {
  const input = await tool.parseInput(typeof args === 'string' ? { query: args } : args);
  if (!input.ok) throw new Error(JSON.stringify(input.errors));
  const output = await tool.parseOutput(await tool.run(input.value, { signal: new AbortController().signal }));
  if (!output.ok) throw new Error(JSON.stringify(output.errors));
  return output.value;
}

/** A folder of documents, with an index beside it. */
export function collection(files = {}) {
  const root = mkdtempSync(join(tmpdir(), 'perdure-documents-'));
  roots.push(root);
  const folder = join(root, 'docs');
  const index = join(root, 'index.db');
  const tool = documentSearchTool({ index });
  const at = (path) => join(folder, path);
  function write(more) {
    for (const [path, content] of Object.entries(more)) {
      mkdirSync(dirname(at(path)), { recursive: true });
      writeFileSync(at(path), content as string);
    }
  }
  mkdirSync(folder);
  write(files);
  return {
    root,
    folder,
    index,
    tool,
    at,
    write,
    update: (options = {}) => indexDocuments({ folder, index, ...options }),
    search: (args) => call(tool, args),
    sources: async (args) => (await call(tool, args)).results.map(({ source }) => source),
  };
}

/** The chunks that an index holds, in the order of their files. */
export function storedChunks({ index }) {
  const db = new Database(index);
  const rows = db.prepare('SELECT path, heading, page, content FROM chunks ORDER BY path, position').all();
  db.close();
  return rows;
}

/** Indexes one file, and gives the report with the file's chunks. */
export async function indexFile(name, content) {
  const docs = collection({ [name]: content });
  const report = await docs.update();
  const chunks = storedChunks(docs);
  return { docs, report, chunks, texts: chunks.map(({ content }) => content), reason: report.skipped[0]?.reason };
}

/** Runs `body` in a process of its own, with the built `indexDocuments` and the collection's `folder` and `index`. */
export function indexer({ folder, index }, body) {
  const built = join(__dirname, '../../dist/tools/builtin/documents/index-documents.js');
  const script = `const [, built, folder, index] = process.argv; const { indexDocuments } = require(built); ${body}`;
  const child = spawn(process.execPath, ['-e', script, built, folder, index], {
    env: {},
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  let stdout = '';
  child.stdout.on('data', (data) => {
    stdout += data;
  });
  return { child, ended: once(child, 'close').then(([code, signal]) => ({ code, signal, stdout })) };
}

export const PRINT_REPORT = 'indexDocuments({ folder, index }).then((report) => console.log(JSON.stringify(report)));';

export const reasons = (report) => Object.fromEntries(report.skipped.map(({ path, reason }) => [path, reason]));
