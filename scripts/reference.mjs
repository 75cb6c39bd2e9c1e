// Writes docs/reference/ from the doc comments, the commands and the OpenAPI document. Needs a build.
// Usage: node scripts/reference.mjs [--check]     With --check it writes nothing, and fails if a page is out of date.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { apiPages } from './reference/api.mjs';
import { cliPage } from './reference/cli.mjs';
import { httpPage } from './reference/http.mjs';
import { limitsPage } from './reference/limits.mjs';

const FOLDER = 'docs/reference';
const COMMAND = 'npm run reference';

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;
process.chdir(fileURLToPath(new URL('..', import.meta.url)));
assert(existsSync('dist/index.d.ts'), 'The package is not built. Run: npm run build');

const pages = [...apiPages(), cliPage(), await httpPage(), limitsPage()];
const wanted = new Map(
  pages.map(({ file, title, source, blocks }) => [
    file,
    `${[`# ${title}`, `_Generated from ${source} by \`${COMMAND}\`. Do not edit._`, ...blocks].filter(Boolean).join('\n\n')}\n`,
  ]),
);

mkdirSync(FOLDER, { recursive: true });
const present = new Map(readdirSync(FOLDER).map((file) => [file, readFileSync(join(FOLDER, file), 'utf8')]));
const stale = [...new Set([...wanted.keys(), ...present.keys()])].filter(
  (file) => wanted.get(file) !== present.get(file),
);

if (check && stale.length) {
  console.error(`Out of date in ${FOLDER}: ${stale.join(', ')}. Run: ${COMMAND}`);
  process.exit(1);
}
for (const file of stale) {
  if (wanted.has(file)) writeFileSync(join(FOLDER, file), wanted.get(file));
  else rmSync(join(FOLDER, file));
}
console.log(`${wanted.size} pages in ${FOLDER}, of which ${stale.length} had to be changed.`);
