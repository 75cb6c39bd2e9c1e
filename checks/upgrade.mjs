// Builds release one from git, leaves runs of it in five states, and goes on with them under this build: first beside
// release one's workers, and then without. The model is scripted. Needs a build.
//
//   node checks/upgrade.mjs [FOLDER]   # FOLDER holds release one, already built
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createJiti } from 'jiti';

const RELEASE_ONE = '56348fffad7bc8dd7dd74ed7b024360cd8a49402';
const jiti = createJiti(import.meta.url);
const { startFleet, PACKAGE_DIR } = await jiti.import('../test/support/fleet.ts');
const { until } = await jiti.import('../test/support/until.ts');

function buildReleaseOne() {
  const cwd = mkdtempSync(join(tmpdir(), 'perdure-release-one-'));
  process.once('exit', () => rmSync(cwd, { recursive: true, force: true }));
  execSync('tar -x', { cwd, input: execSync(`git archive ${RELEASE_ONE}`, { cwd: PACKAGE_DIR, maxBuffer: 2 ** 30 }) });
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund && npm run -s build', { cwd, stdio: 'inherit' });
  return cwd;
}

const release = (packageDir) => ({ packageDir, config: join(packageDir, 'test/crashes/config.mjs') });
const [old, current] = [release(process.argv[2] ? resolve(process.argv[2]) : buildReleaseOne()), release(PACKAGE_DIR)];

// Every run pays, stops, asks for the same payment again, and does one more piece of work.
const STATES = {
  approval: { agent: 'plain', stop: 'gate' },
  'mid-tool': { agent: 'plain', stop: 'pay' },
  'sub-agent': { agent: 'boss', stop: 'rolling' },
  rollover: { agent: 'rolling', stop: 'gate' },
  ended: { agent: 'plain' },
};
const use = (name, input) => ({ calls: [{ name, input }] });
const asked = [];

function model({ said: [task], turn }) {
  asked.push(`${task} turn ${turn}`);
  const [id, state, isHelper] = [task.replace(/ helper$/, ''), task.split(' ')[0], task.endsWith('helper')];
  const stop = isHelper ? 'gate' : STATES[state].stop;
  const halt =
    stop === 'rolling'
      ? use(stop, { task: `${id} helper` })
      : stop
        ? use(stop, { id: `${id} stop` })
        : { text: 'Paid.' };
  return [use('pay', { id }), halt, use('pay', { id }), use('work', { id: task })][turn] ?? { text: `Done: ${task}` };
}

const effects = [];
const held = new Map();

function host({ what, args: { id }, idempotencyKey }) {
  if (what === 'pay.reconcile')
    return effects.some((effect) => effect.idempotencyKey === idempotencyKey)
      ? { applied: true, result: id }
      : { applied: false };
  effects.push({ name: `${what} ${id}`, idempotencyKey });
  return what === 'pay' && id.endsWith('stop') ? new Promise((answer) => held.set(id, () => answer(id))) : id;
}

const fleet = await startFleet({ ...old, model, host });
const connection = { address: fleet.address, namespace: 'default', tls: false, taskQueue: 'fleet' };
const oldClient = await createRequire(join(old.packageDir, 'package.json'))('perdure/client').createClient(connection);

async function leave(client, state, group) {
  const id = `${state} ${group}`;
  const run = await client.start(STATES[state].agent, { id, task: id });
  if (state === 'ended') await run.result();
  else await until(async () => held.has(`${id} stop`) || (await run.approvals()).length, `${id} to stop`);
}

async function finish(client, state, group, { replan } = {}) {
  const id = `${state} ${group}`;
  const run = client.get(id);
  if (replan && state !== 'mid-tool') await run.replan();
  if (state === 'ended') await run.send('Go on.');
  else if (state === 'mid-tool') held.get(`${id} stop`)();
  else {
    // A request that was handed to a worker as it died gets no answer.
    const [approval] = await until(() => run.approvals().catch((error) => assert.equal(error.code, 'NO_WORKER')));
    await run.approve(approval.id);
  }

  const { status, text, reason } = await run.result({ signal: AbortSignal.timeout(240_000) });
  assert.deepEqual([status, text, reason], ['completed', `Done: ${id}`, undefined]);
  const outcomes = (await run.transcript()).filter(({ role }) => role === 'tool');
  assert.deepEqual(
    outcomes.map(({ error }) => error),
    Array(state === 'ended' ? 3 : 4).fill(undefined),
  );
  assert.equal(outcomes.at(-2).result, id, 'The repeated payment did not get the first result.');
  const events = [];
  for await (const { type } of run.events()) events.push(type);
  assert.equal(events.includes('replan'), Boolean(replan));
  console.log(`ok  ${id}`);
}

const each = (act) => Promise.all(Object.keys(STATES).map(act));
try {
  await Promise.all([fleet.addWorker(old).ready, fleet.addWorker(old).ready]);
  const oldWorkers = [...fleet.workers.values()];
  for (const group of ['beside', 'without', 'replanned']) await each((state) => leave(oldClient, state, group));

  await fleet.addWorker(current).ready;
  await each((state) => finish(fleet.client, state, 'beside'));
  // New runs, which either release may begin, while both poll.
  await each((state) => leave(fleet.client, state, 'new').then(() => finish(fleet.client, state, 'new')));

  // This run goes on by itself once its worker is dead, so it is asked first. The mock would refuse its new tools.
  await fleet.client.get('mid-tool replanned').replan();
  const later = fleet.api.script('mock', model, { appendOnly: false });
  await Promise.all(oldWorkers.map((worker) => worker.kill()));
  await sleep(3000);
  await each((state) => finish(oldClient, state, 'without'));
  await each((state) => finish(fleet.client, state, 'replanned', { replan: true }));

  const twice = (list) => list.filter((item, index) => list.indexOf(item) < index);
  assert.deepEqual(
    [twice(effects.map(({ name }) => name)), twice(asked), fleet.model.faults, later.faults],
    [[], [], [], []],
  );
  console.log(`20 runs completed, with ${effects.length} effects and ${asked.length} replies, and none twice.`);
} finally {
  await oldClient.close();
  await fleet.close();
}
process.exit();
