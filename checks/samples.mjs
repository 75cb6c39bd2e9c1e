// Type-checks examples/ and every ```ts block of README.md and docs/ against the built package. Needs a build.
// Usage: node checks/samples.mjs [PAGE.md ...]
//
// Each block is a module of its own. One whose first line is a comment such as `// perdure.config.ts` has that name,
// by which the other blocks of its page can import it.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';

/** Packages that a sample shows but the project does not install. What they export goes unchecked. */
const NOT_INSTALLED = ['@anthropic-ai/vertex-sdk'];

const named = process.argv.slice(2).map((page) => resolve(page));
process.chdir(fileURLToPath(new URL('..', import.meta.url)));
assert(existsSync('dist/index.d.ts'), 'The package is not built. Run: npm run build');
const pagesIn = (folder) =>
  readdirSync(folder, { recursive: folder !== '.' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name));
const pages = named.length ? named : ['.', 'docs', 'examples'].flatMap(pagesIn);

// Inside the project, where `perdure` and its packages resolve.
mkdirSync('.perdure', { recursive: true });
const scratch = resolve(mkdtempSync('.perdure/samples-'));
const pageOf = new Map();

function extract(page, folder) {
  const text = readFileSync(page, 'utf8');
  for (const { index, groups } of text.matchAll(/^ *(`{3,})(?:ts|typescript)\b.*\n(?<code>[\s\S]*?)^ *\1/gm)) {
    const line = text.slice(0, index).split('\n').length;
    const wanted = join(folder, /^ *\/\/ (\w[\w./-]*\.ts)\b/.exec(groups.code)?.[1] ?? `${line}.ts`);
    const file = pageOf.has(wanted) ? join(folder, `${line}.ts`) : wanted;
    mkdirSync(dirname(file), { recursive: true });
    // Padded, so that an error's line is its line in the page.
    writeFileSync(file, `${'\n'.repeat(line)}${groups.code}\nexport {};\n`);
    pageOf.set(file, page);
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
  const ambient = join(scratch, 'not-installed.d.ts');
  writeFileSync(ambient, NOT_INSTALLED.map((name) => `declare module '${name}';\n`).join(''));

  const config = ts.getParsedCommandLineOfConfigFile('tsconfig.examples.json', {}, ts.sys);
  const examples = named.length ? [] : config.fileNames;
  const program = ts.createProgram([...examples, ...pageOf.keys(), ambient], {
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
