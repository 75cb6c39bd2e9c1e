// Installs the package as a user would, from `npm pack` and from a git URL, and uses it from ESM and CommonJS.
// It takes the working tree as git sees it, and needs the npm registry. Usage: node checks/package.mjs
import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createJiti } from 'jiti';
import { checkContents, digests } from './package/contents.mjs';
import { checkout, manifest, npm, run, step } from './package/steps.mjs';
import { checkCli, checkLoading, checkMissingPeers, checkTypes } from './package/usage.mjs';

const { startMockApi } = await createJiti(import.meta.url).import('../test/support/mock-api.ts');
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'perdure-package-')));
const source = join(scratch, 'source');
const STALE = 'dist/client/deleted.js';

/** A repository of its own, so that uncommitted work counts and the checkout's build is left alone. */
async function snapshot() {
  const listed = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: checkout });
  for (const file of listed.split('\0').filter((file) => file && existsSync(join(checkout, file))))
    cpSync(join(checkout, file), join(source, file));
  const author = ['-c', 'user.name=check', '-c', 'user.email=check@example.com'];
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '-m', 'Snapshot']])
    await run('git', args, { cwd: source });
}

async function pack() {
  symlinkSync(join(checkout, 'node_modules'), join(source, 'node_modules'));
  mkdirSync(join(source, STALE, '..'), { recursive: true });
  writeFileSync(join(source, STALE), '// The output of a source that has since been deleted.');
  await npm(['pack', '--pack-destination', scratch], source);
  return join(scratch, `${manifest.name}-${manifest.version}.tgz`);
}

async function installAndUse(origin, spec, api) {
  const project = join(scratch, origin);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{}');
  await step(`${origin}: installs into an empty project`, () => npm(['install', spec], project));
  for (const type of ['module', 'commonjs']) {
    const folder = join(project, type);
    mkdirSync(folder);
    writeFileSync(join(folder, 'package.json'), JSON.stringify({ type }));
    await step(`${origin}, ${type}: perdure init and perdure run work`, () => checkCli(folder, api));
  }
  return project;
}

async function fromTarball(api) {
  const project = await installAndUse('tarball', await step('npm pack builds it', pack), api);
  await step('it holds what it should, and no more', () => checkContents(project, source, [checkout, scratch]));
  await step('every entry point loads by import and by require', () => checkLoading(project));
  await step('a missing optional peer names its install command', () => checkMissingPeers(project));
  await step('the entry points and the starter config type-check', () => checkTypes(project));
  return project;
}

const api = await startMockApi();
try {
  await snapshot();
  // Both are awaited even if one fails, so that nothing still writes to the folder when it is removed.
  const ends = await Promise.allSettled([fromTarball(api), installAndUse('git', `git+${pathToFileURL(source)}`, api)]);
  for (const { status, reason } of ends) if (status === 'rejected') throw reason;
  const [tarball, git] = ends.map(({ value }) => digests(value));
  // So what was shown of the one holds for the other, and nothing depends on where it was built.
  await step('both installs have the same files, byte for byte', () => assert.deepEqual(git, tarball));
} finally {
  await api.close();
  rmSync(scratch, { recursive: true, maxRetries: 10 });
}
