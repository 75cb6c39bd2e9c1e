import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tempFolder } from './support.js';

const lock = (version) => `{ "packages": { "": {},
  "node_modules/other-platform": { "version": "1", "optional": true },
  "node_modules/a": { "version": "${version}" } } }`;

/** A small clone whose npm only notes what it was asked, and leaves what the real one would. */
function clone() {
  const root = tempFolder();
  function write(path, text) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { mode: 0o755 });
  }
  cpSync(join(__dirname, '../../scripts/setup.mjs'), join(root, 'scripts/setup.mjs'));
  write('package-lock.json', lock('1'));
  write('tsconfig.json', '{ "include": ["src", "absent"] }');
  write('src/deep/a.ts', 'one');
  write(
    'bin/npm',
    `#!/bin/sh
    printf '%s ' "$1" >> asked
    if [ "$1" = ci ]; then mkdir -p node_modules/a; grep -v other-platform package-lock.json | sed 's/"": {},//' > node_modules/.package-lock.json; exit; fi
    mkdir -p dist/worker/server; echo 'exports.findTemporalCli = () => {}' > dist/worker/server/find-cli.js`,
  );
  function setUp() {
    write('asked', '');
    execFileSync(process.execPath, [join(root, 'scripts/setup.mjs')], {
      env: { PATH: `${root}/bin:/usr/bin:/bin` },
      stdio: 'pipe',
    });
    return readFileSync(join(root, 'asked'), 'utf8').trim();
  }
  return { root, write, setUp };
}

test('it installs and builds only what is missing or stale', () => {
  const { root, write, setUp } = clone();
  expect(setUp()).toBe('ci run');
  expect(setUp()).toBe('');
  write('src/deep/a.ts', 'two');
  expect(setUp()).toBe('run');
  rmSync(join(root, 'node_modules/a'), { recursive: true });
  expect(setUp()).toBe('ci');
  write('package-lock.json', lock('2'));
  expect(setUp()).toBe('ci run');
});

test('it never installs through a linked node_modules', () => {
  const { root, setUp } = clone();
  symlinkSync(tempFolder(), join(root, 'node_modules'));
  expect(setUp()).toBe('run');
});
