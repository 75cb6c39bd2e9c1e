// What an installed copy of the package holds.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import ts from 'typescript';
import { manifest } from './steps.mjs';

const BUNDLE = 'dist/workflow-bundle.js';
const CONSOLE = ['index.html', 'app.js', 'app.css', 'licenses.txt'].map((name) => `dist/console/${name}`);

function filesOf(project) {
  const folder = join(project, 'node_modules/perdure');
  return readdirSync(folder, { recursive: true })
    .filter((file) => !file.startsWith('node_modules') && statSync(join(folder, file)).isFile())
    .map((file) => [file, readFileSync(join(folder, file), 'utf8')]);
}

export function digests(project) {
  const digest = (text) => createHash('sha256').update(text).digest('hex');
  return Object.fromEntries(filesOf(project).map(([file, text]) => [file, digest(text)]));
}

export function checkContents(project, source, buildPaths) {
  const files = new Map(filesOf(project));
  const promised = Object.values(manifest.exports).flatMap((to) => (typeof to === 'string' ? to : Object.values(to)));
  for (const file of [...promised, ...Object.values(manifest.bin), BUNDLE, ...CONSOLE, 'LICENSE'])
    assert(files.has(join(file)), `${file} is missing.`);

  for (const [file, text] of files) {
    const compiledFrom = /^dist\/(.*)\.(?:d\.(m?)ts|(m?)js)$/.exec(file);
    const belongs = compiledFrom
      ? file === BUNDLE || existsSync(join(source, `${compiledFrom[1]}.${compiledFrom[2] ?? compiledFrom[3]}ts`))
      : /^(package\.json|LICENSE|README\.md|docker-compose\.yml|(docs|deploy)\/.*)$/.test(file);
    assert(belongs || CONSOLE.includes(file), `${file} should not ship.`);
    const sourceMap = Buffer.from(/sourceMappingURL=data:.*base64,(.*)/.exec(text)?.[1] ?? '', 'base64').toString();
    // Without its first slash, a path is also found where it was made relative.
    for (const path of buildPaths)
      assert(!`${text}${sourceMap}`.includes(`${path.slice(1)}/`), `${file} names the folder ${path}.`);
  }
  for (const bundled of [BUNDLE, ...CONSOLE]) files.delete(bundled);
  checkDependencies([...files].filter(([file]) => file.startsWith('dist/')));
}

function checkDependencies(files) {
  const packageOf = (specifier) => /^(@[^/]+\/)?[^/]+/.exec(specifier)[0];
  const imported = new Set(
    files
      .flatMap(([, text]) => ts.preProcessFile(text, true, true).importedFiles)
      .map(({ fileName }) => fileName)
      .filter((name) => !name.startsWith('.') && !isBuiltin(name))
      .map(packageOf),
  );
  const dependencies = Object.keys(manifest.dependencies);
  const peers = Object.keys(manifest.peerDependencies);
  const undeclared = [...imported].filter((name) => ![manifest.name, ...dependencies, ...peers].includes(name));
  assert.deepEqual(undeclared, [], 'These packages are imported but not declared.');
  // Optional peers are loaded by name, not imported. The check of missing peers shows that each has a use.
  const required = [...dependencies, ...peers.filter((name) => !manifest.peerDependenciesMeta[name]?.optional)];
  assert.deepEqual(
    required.filter((name) => !imported.has(name)),
    [],
    'These packages are declared but never imported.',
  );
}
