// Type-checks examples/ and every ```ts block of README.md and docs/ against the built package. Needs a build.
// Usage: node checks/samples.mjs [PAGE.md ...]
//
// Each block is a module of its own. One whose first line is a comment such as `// perdure.config.ts` has that name,
// by which the other blocks of its page can import it. A file that a page imports and lacks is the tutorial's.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

const named = process.argv.slice(2).map((page) => resolve(page));
process.chdir(fileURLToPath(new URL('..', import.meta.url)));
assert(existsSync('dist/index.d.ts'), 'The package is not built. Run: npm run build');
const pagesIn = (folder) =>
  readdirSync(folder, { recursive: folder !== '.' })
    .filter((name) => name.endsWith('.md') && !name.startsWith('reference/'))
    .map((name) => join(folder, name));
const pages = named.length ? named : ['.', 'docs', 'examples'].flatMap(pagesIn);

// Inside the project, where `perdure` and its packages resolve.
mkdirSync('.perdure', { recursive: true });
const scratch = resolve(mkdtempSync('.perdure/samples-'));
const pageOf = new Map();

function readSamples(page) {
  const text = readFileSync(page, 'utf8');
  return [...text.matchAll(/^ *(`{3,})(?:ts|typescript)\b.*\n(?<code>[\s\S]*?)^ *\1/gm)].map(({ index, groups }) => {
    const line = text.slice(0, index).split('\n').length;
    const name = /^ *\/\/ (\w[\w./-]*\.ts)\b/.exec(groups.code)?.[1] ?? `${line}.ts`;
    return { page, line, name, code: groups.code };
  });
}

const tutorial = readSamples('docs/tutorial.md');

function extract(page, folder) {
  const samples = readSamples(page);
  // The list grows meanwhile.
  for (const sample of samples) {
    const { line, name, code } = sample;
    const file = pageOf.has(join(folder, name)) ? join(folder, `${line}.ts`) : join(folder, name);
    mkdirSync(dirname(file), { recursive: true });
    // Padded, so that an error's line is its line in the page.
    writeFileSync(file, `${'\n'.repeat(line)}${code}\nexport {};\n`);
    pageOf.set(file, sample.page);
    for (const [, imported] of code.matchAll(/from '\.\/(.+?)'/g)) {
      const isIt = (each) => each.name === `${imported}.ts`;
      if (!samples.some(isIt)) samples.push(...tutorial.filter(isIt));
    }
  }
}

function describe({ file, start, messageText }) {
  const message = ts.flattenDiagnosticMessageText(messageText, '\n');
  if (!file) return message;
  const path = resolve(file.fileName);
  return `${relative('.', pageOf.get(path) ?? path)}:${file.getLineAndCharacterOfPosition(start).line + 1}: ${message}`;
}

try {
  for (const [index, page] of pages.entries()) extract(page, join(scratch, String(index)));
  assert(pageOf.size, 'No ```ts block was found.');

  const config = ts.getParsedCommandLineOfConfigFile('tsconfig.examples.json', {}, ts.sys);
  const examples = named.length ? [] : config.fileNames;
  const program = ts.createProgram([...examples, ...pageOf.keys()], {
    ...config.options,
    types: ['node', 'jest'],
  });
  const errors = [...config.errors, ...ts.getPreEmitDiagnostics(program)];
  for (const error of errors) console.error(describe(error));
  console.log(`${pageOf.size} samples and ${examples.length} example files: ${errors.length} type errors.`);
  process.exitCode = errors.length ? 1 : 0;
} finally {
  rmSync(scratch, { recursive: true });
}
