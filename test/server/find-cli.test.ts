import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BUILT, tempFolder } from './support.js';

const FIND = [
  '-e',
  `require(process.argv[1]).findTemporalCli().then(console.log, (e) => console.error(e.message))`,
  BUILT,
];

/** A machine with nothing on its PATH but the given programs. */
function machine(programs = {}) {
  const home = tempFolder();
  const env = { HOME: home, PATH: join(home, 'bin'), PERDURE_NO_DOWNLOAD: '1' };
  mkdirSync(env.PATH);
  const add = (name, body) =>
    writeFileSync(join(env.PATH, name), `#!/bin/sh\nPATH=/usr/bin:/bin\n${body}`, { mode: 0o755 });
  for (const [name, body] of Object.entries(programs)) add(name, body);
  const find = (more = {}) =>
    new Promise((done) =>
      execFile(process.execPath, FIND, { env: { ...env, ...more } }, (_, out, said) =>
        done({ path: out.trim(), said }),
      ),
    );
  return { home, env, add, find, cache: join(home, '.cache/perdure') };
}

/** Stands in for micromamba, whose fifth argument is the prefix. It writes the program in two halves. */
const installer = (between) =>
  `mkdir -p "$5/bin"; cd "$5/bin"; printf whole > temporal; chmod +x temporal; ${between}; printf ' program' >> temporal`;

test('TEMPORAL_CLI comes before PATH, and a wrong one is an error', async () => {
  const { env, find } = machine({ temporal: '', chosen: '' });
  expect(await find()).toEqual({ path: join(env.PATH, 'temporal'), said: '' });
  expect((await find({ TEMPORAL_CLI: join(env.PATH, 'chosen') })).path).toBe(join(env.PATH, 'chosen'));
  expect(await find({ TEMPORAL_CLI: env.PATH })).toEqual({ path: '', said: expect.stringContaining('not a program') });
});

test('two installs at once both end with the whole program, which is then found in silence', async () => {
  const { find, cache } = machine({ micromamba: installer('sleep 0.3') });
  const [one, two] = await Promise.all([find(), find()]);
  expect(one.said + two.said).toContain(`from conda-forge into ${cache}`);
  expect(two.path).toBe(one.path);
  expect(readFileSync(one.path, 'utf8')).toBe('whole program');
  expect(readdirSync(cache)).toHaveLength(1);
  expect(await find()).toEqual({ path: one.path, said: '' });
});

test('an interrupted install is not taken for a finished one', async () => {
  const { home, env, add, find } = machine({ conda: installer('touch "$HOME/halfway"; sleep 60') });
  const child = spawn(process.execPath, FIND, { env, detached: true, stdio: 'ignore' });
  while (!existsSync(join(home, 'halfway'))) await sleep(20);
  process.kill(-child.pid, 'SIGKILL');
  await once(child, 'exit');

  add('conda', installer('true'));
  expect(readFileSync((await find()).path, 'utf8')).toBe('whole program');
});

test('with no source left, the error gives what failed and the ways out', async () => {
  const { path, said } = await machine({ mamba: 'echo no network >&2; exit 1' }).find();
  expect(path).toBe('');
  expect(said).toMatch(/no network.*switched off.*brew install temporal.*TEMPORAL_ADDRESS/s);
});
