// Readies a clone for the tests and the demo: packages, build and Temporal's CLI. Silent when all are there.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

function run(what, command) {
  console.error(what);
  // Onto stderr, since stdout belongs to the command that follows.
  execSync(command, { stdio: ['ignore', 2, 2] });
}

function installPackages() {
  // A link leads to packages that something else looks after, and `npm ci` would empty that folder.
  if (lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink()) return;
  // npm writes this record last, so an interrupted install has none.
  const record = 'node_modules/.package-lock.json';
  const installed = existsSync(record) ? readJson(record).packages : {};
  const stale = Object.entries(readJson('package-lock.json').packages).some(([path, { version, optional }]) =>
    installed[path] ? installed[path].version !== version || !existsSync(path) : path !== '' && !optional,
  );
  // No package needs its install script, and our own `prepare` would only do the next step's work.
  if (stale) run('Installing packages...', 'npm ci --include=dev --ignore-scripts --no-audit --no-fund');
}

function build() {
  const sources = [
    ...readJson('tsconfig.json').include,
    'tsconfig.json',
    'package-lock.json',
    'scripts/build.mjs',
    'scripts/build-console.mjs',
    'console',
  ];
  const files = sources
    .filter((path) => existsSync(path))
    .flatMap((path) =>
      statSync(path).isFile() ? path : readdirSync(path, { recursive: true }).map((name) => join(path, name)),
    )
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  const hash = createHash('sha256');
  for (const file of files.sort()) hash.update(`${file}\0`).update(readFileSync(file));
  const digest = hash.digest('hex');

  const stamp = 'dist/sources.tsbuildinfo';
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;
  rmSync(stamp, { force: true });
  run('Building...', 'npm run --silent build');
  writeFileSync(stamp, digest);
}

try {
  installPackages();
  build();
  await createRequire(import.meta.url)('../dist/worker/server/find-cli.js').findTemporalCli();
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
