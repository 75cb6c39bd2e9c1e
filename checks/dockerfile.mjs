// Carries out the Dockerfile in a temporary folder, with no Docker engine, and runs its worker against a real server.
// The local Node stands in for the base image. Needs a build. Usage: node checks/dockerfile.mjs [CONFIG | --init]
// With --init, it is the Dockerfile that `perdure init --docker` writes into a new project.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, matchesGlob, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connection } from '@temporalio/client';
import { DEFAULT_TASK_QUEUE } from '../dist/contracts/wire/names.js';
import { startServer } from '../dist/worker/server/index.js';
import { DEVELOPMENT_PACKAGE, initProject } from './package/init-project.mjs';
import { checkout } from './package/steps.mjs';

const root = mkdtempSync(join(tmpdir(), 'perdure-image-'));
const isInit = process.argv[2] === '--init';
const context = isInit ? await initProject(join(root, 'project')) : checkout;
const linesOf = (file) => readFileSync(join(context, file), 'utf8').match(/^[^#\s].*/gm);
const ignored = linesOf('.dockerignore');
chmodSync(root, 0o755);
// Only root can act as the image's user.
const [uid, gid] = process.getuid() === 0 ? [1000, 1000] : [process.getuid(), process.getgid()];

const probe = createServer().listen(0, '127.0.0.1');
await once(probe, 'listening');
const healthPort = probe.address().port;

/** Moves the image's folder, port, address and user to ones that this check may use. */
const localise = (text) =>
  text
    .replace(/\b9090\b/g, healthPort)
    .replace('0.0.0.0', '127.0.0.1')
    .replace('-o 1000 -g 1000', `-o ${uid} -g ${gid}`)
    .replace('1000:1000', `${uid}:${gid}`)
    .replace(/\/app\b/g, join(root, 'app'));

// npm needs the local settings to reach its registry. The worker gets none of them.
const npmSettings = Object.entries(process.env).filter(([name]) =>
  /^(HOME$|npm_config_|NODE_EXTRA_CA|\w+_proxy$)/i.test(name),
);
const image = { env: { PATH: process.env.PATH }, args: process.argv[2] && !isInit ? { CONFIG: process.argv[2] } : {} };
const expand = (text) => text.replace(/\$(\w+)/g, (_, name) => image.env[name] ?? image.args[name] ?? '');
const pairs = (text) => Object.fromEntries(text.split(' ').map((pair) => expand(pair).split(/=(.*)/)));

const instructions = {
  FROM: (base) =>
    assert.equal(/^node:(\d+)/.exec(base)?.[1], process.versions.node.split('.')[0], `Use the Node of ${base}.`),
  WORKDIR(path) {
    assert(path.startsWith(root), 'WORKDIR must be /app.');
    mkdirSync(path);
    image.cwd = path;
  },
  COPY(text) {
    const sources = text.split(' ');
    assert.equal(sources.pop(), './', 'This check copies only into the working directory.');
    const filter = (path) => !ignored.some((pattern) => matchesGlob(relative(context, path), pattern));
    for (const source of sources) cpSync(join(context, source), join(image.cwd, source), { recursive: true, filter });
  },
  RUN(command) {
    const env = { ...Object.fromEntries(npmSettings), ...image.args, ...image.env };
    execFileSync('sh', ['-c', command], { cwd: image.cwd, env, stdio: 'inherit', ...image.user });
  },
  ARG: (text) => Object.assign(image, { args: { ...pairs(text), ...image.args } }),
  ENV: (text) => Object.assign(image.env, pairs(text)),
  USER: (text) => Object.assign(image, { user: { uid: Number(text.split(':')[0]), gid: Number(text.split(':')[1]) } }),
  EXPOSE: (port) => assert.equal(Number(port), healthPort, 'Only the health port is exposed.'),
  HEALTHCHECK: (text) => Object.assign(image, { healthcheck: text.split(/\bCMD /)[1] }),
  CMD: (json) => Object.assign(image, { command: JSON.parse(json) }),
};

async function runWorker(address) {
  const model = { ANTHROPIC_API_KEY: 'dummy', ANTHROPIC_BASE_URL: `http://127.0.0.1:${healthPort}/no-model` };
  const inside = { cwd: image.cwd, env: { ...image.env, ...model, TEMPORAL_ADDRESS: address }, ...image.user };
  const shell = (command) => spawnSync('sh', ['-c', command], inside).status;
  assert.equal(shell('touch .perdure/blobs/written'), 0, 'The worker cannot write blobs.');
  if (isInit) assert.equal(shell(`test -e node_modules/${DEVELOPMENT_PACKAGE}`), 1, 'It holds a development package.');
  else assert.equal(shell('deno --version'), 0, 'The worker cannot run Deno.');
  await once(probe.close(), 'close');
  assert.notEqual(shell(image.healthcheck), 0, 'The health check passes with no worker.');

  const worker = spawn(image.command[0], image.command.slice(1), { ...inside, stdio: 'inherit' });
  const exited = once(worker, 'exit');
  const connection = await Connection.connect({ address });
  const queue = { namespace: 'default', taskQueue: { name: DEFAULT_TASK_QUEUE } };
  const polls = async () => (await connection.workflowService.describeTaskQueue(queue)).pollers.length > 0;
  try {
    for (const deadline = Date.now() + 120_000; shell(image.healthcheck) !== 0 || !(await polls()); await sleep(500)) {
      assert(worker.exitCode === null && Date.now() < deadline, 'The worker did not become healthy.');
    }
    worker.kill('SIGTERM');
    assert.deepEqual(await exited, [0, null], 'The worker did not drain on SIGTERM.');
  } finally {
    worker.kill('SIGKILL');
    await connection.close();
  }
}

try {
  for (const line of linesOf('Dockerfile')) {
    console.log(`> ${line}`);
    const [name, rest] = line.split(/ (.*)/);
    assert(name in instructions, `This check does not know ${name}.`);
    instructions[name](localise(rest));
  }
  const server = await startServer({ dir: join(root, 'server'), port: 0, ui: false, download: false });
  await runWorker(server.address).finally(server.stop);
  console.log('The steps ran, and the worker became healthy, polled its queue and drained.');
} finally {
  probe.close();
  rmSync(root, { recursive: true });
}
