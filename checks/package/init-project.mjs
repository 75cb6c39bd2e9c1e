// A user's repository, as it is after `perdure init --docker`.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkout, manifest, npm, run } from './steps.mjs';

export const DEVELOPMENT_PACKAGE = 'typescript';

export async function initProject(cwd) {
  mkdirSync(cwd);
  // Packing the checkout itself would build it again, under the feet of other checks.
  const tarball = `${manifest.name}.tgz`;
  const files = ['package.json', ...manifest.files.filter((path) => !path.startsWith('!'))];
  await run('tar', ['-czf', join(cwd, tarball), '--transform', 's,^,package/,', ...files], { cwd: checkout });
  const { zod, ioredis, [DEVELOPMENT_PACKAGE]: version } = manifest.devDependencies;
  const dependencies = { perdure: `file:${tarball}`, zod, ioredis };
  const devDependencies = { [DEVELOPMENT_PACKAGE]: version };
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ dependencies, devDependencies }));
  await npm(['install', '--package-lock-only'], cwd);
  await run(process.execPath, [join(checkout, manifest.bin.perdure), 'init', '--docker'], { cwd });

  const { services } = JSON.parse(await run('docker-compose', ['config', '--format', 'json'], { cwd }));
  for (const { build } of [services.worker, services.server])
    assert.deepEqual(build, { context: cwd, dockerfile: 'Dockerfile' });
  return cwd;
}
