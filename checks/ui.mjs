// Drives the embedded server's Temporal UI in headless Chromium. The models are scripted.
// Needs `chromium` on PATH and a build. `node checks/ui.mjs FOLDER` also saves screenshots there.
import assert from 'node:assert/strict';
import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { folderStore } from 'perdure';
import { createClient, encryption, startCodecServer } from 'perdure/client';
import { createWorker, startServer } from 'perdure/worker';
import { chromium } from 'playwright-core';
import { agents, HOSTILE } from './ui/agents.mjs';

const TASK = 'Order A-1042 never arrived. Find out why, and make it right.';
const PATIENCE_MS = 40_000;
const { PATH } = process.env;
const executablePath = PATH.split(delimiter)
  .map((folder) => join(folder, 'chromium'))
  .find(existsSync);
assert(executablePath, 'This check needs chromium on PATH.');
const dir = mkdtempSync(join(tmpdir(), 'perdure-ui-'));
const codec = encryption({ keyId: 'check', keys: { check: randomBytes(32) } });
const origins = (origin) => origin === sealed.server.uiUrl;
const codecServer = await startCodecServer({ codec, token: randomUUID(), origins });

async function serve(name, encryption, codecEndpoint) {
  const server = await startServer({ dir: join(dir, name), port: 0, uiPort: 0, download: false, codecEndpoint });
  const connection = { address: server.address, namespace: 'default', tls: false, encryption };
  const worker = await createWorker({ ...connection, agents, blobs: folderStore(dir), log() {}, shutdownGrace: 0 });
  void worker.run();
  return { server, worker, client: await createClient(connection) };
}
// Two servers, since a UI with a codec endpoint also encrypts what it sends.
const [plain, sealed] = await Promise.all([serve('plain'), serve('sealed', codec, codecServer.endpoint)]);
// Playwright switches off background traffic. With no name resolving, only this machine's addresses are left.
const args = ['--disable-quic', '--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
const browser = await chromium.launch({ executablePath, args, env: { PATH, HOME: dir } });
const page = await browser.newPage({ viewport: { width: 1400, height: 1120 }, timezoneId: 'UTC' });
page.setDefaultTimeout(PATIENCE_MS);
await page.route(
  ({ hostname }) => hostname !== '127.0.0.1',
  (route) => route.abort(),
);

async function load({ server }) {
  await page.goto(`${server.uiUrl}/namespaces/default/workflows`);
  await page.getByRole('link', { name: 'Schedules' }).first().waitFor();
}
/** Follows a link, since loading the application again takes seconds. */
async function visit(path) {
  const { href } = new URL(`/namespaces/default/${path}`, page.url());
  await page.evaluate(
    (href) => document.body.appendChild(Object.assign(document.createElement('a'), { href })).click(),
    href,
  );
  await page.waitForURL((url) => url.pathname === new URL(href).pathname);
}
async function open(run, tab, execution) {
  await visit('schedules');
  await visit(`workflows/${run.id}/${execution ?? (await run.describe()).execution}/${tab}`);
}
async function eventually(assertion) {
  for (const end = Date.now() + PATIENCE_MS; ; await sleep(200)) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}
const shows = (...patterns) =>
  eventually(async () => {
    const text = await page.locator('main').innerText();
    for (const pattern of patterns) assert.match(text, pattern);
  });
/** The UI renders each piece of Markdown in a frame. */
const markdown = () => page.frames().filter((frame) => frame.url().includes('/render?'));
const rendered = () =>
  Promise.all(markdown().map(async (frame) => (await frame.locator('body').innerText()).replace(/\s+/g, ' ').trim()));
const waiting = (run) => eventually(async () => assert.equal((await run.approvals()).length, 1));

const counts = { passed: 0, failed: 0 };
async function check(name, body) {
  const fault = await body().then(
    () => undefined,
    (error) => error.message,
  );
  counts[fault ? 'failed' : 'passed']++;
  console.log(fault ? `FAIL ${name}\n${fault.slice(0, 1500)}` : `ok   ${name}`);
  if (process.argv[2]) await page.screenshot({ path: join(process.argv[2], `${counts.passed + counts.failed}.png`) });
}

const hostile = await plain.client.start('hostile', { id: 'hostile', task: HOSTILE });
const { execution: beforeRollover } = await hostile.describe();
const secret = await sealed.client.start('brief', { id: 'secret', task: 'Tell me the password.' });
await Promise.all([waiting(hostile), secret.result(), load(plain)]);
const run = await plain.client.start('support', { id: 'order-A-1042', task: TASK });

await check('the summary is the task, and the details give status, cost and what waits', async () => {
  await waiting(run);
  await open(run, 'user-metadata');
  await eventually(async () => {
    const [summary, details] = await rendered();
    assert.equal(summary, TASK);
    assert.match(details, /^waiting · turn 2 of 100 · 2 tool calls · 2,200 tokens · \$0\.0090 /);
    assert.match(details, /Needs approval by \S+: refund \{"order":"A-1042","cents":12900\}/);
  });
});

await check('a person approves by following the details', async () => {
  const [decision] = (await rendered())[1].match(/\{"id".*\}/);
  await page.getByRole('button', { name: 'More Actions' }).click();
  await page.getByRole('menuitem', { name: 'Send an Update' }).click();
  const dialog = page.locator('dialog[open]');
  await dialog.getByTestId('update-select-button').click();
  await dialog.getByRole('option', { name: /^approve/ }).click();
  await dialog.locator('[contenteditable=true]').fill(decision.replace('your name', 'operator'));
  // The editor lays its text out again when it loses the focus, which moves the button.
  await dialog.getByTestId('update-id').click();
  await dialog.getByRole('button', { name: 'Submit' }).click();
  assert.equal((await run.result({ signal: AbortSignal.timeout(PATIENCE_MS) })).status, 'completed');
  const deciders = [];
  for await (const { type, by } of run.events()) if (type === 'decision') deciders.push(by);
  assert.deepEqual(deciders, ['operator']);
  await page.keyboard.press('Escape');
});

await check('the timeline tells the story in order, between a readable input and result', async () => {
  await open(run, 'timeline?sort=ascending');
  await shows(/"task": "Order A-1042 never arrived/, /"text": "The parcel was lost/);
  await eventually(async () => {
    const labels = (await page.locator('main').ariaSnapshot()).match(/Plan the run|Turn \d: [a-z_ ]+[a-z]/g);
    assert.deepEqual(
      [...new Set(labels)],
      [
        ...['Plan the run', 'Turn 1: model', 'Turn 1: find_order', 'Turn 1: track_parcel', 'Turn 2: model'],
        ...['Turn 2: refund waits for approval', 'Turn 2: refund', 'Turn 3: model'],
      ],
    );
  });
});

await check("a call's arguments and result are readable JSON", async () => {
  await page.getByText('Turn 1: find_order').first().click();
  await shows(/"order": "A-1042"/, /"item": "Desk lamp"/);
});

await check('runs are filtered by agent and by status', async () => {
  const filters = {
    'PerdureAgent="support"': ['order-A-1042'],
    'PerdureStatus="waiting"': ['hostile'],
    'PerdureStatus="completed"': ['order-A-1042'],
    'PerdureAgent="hostile" AND PerdureStatus="running"': [],
  };
  for (const [query, ids] of Object.entries(filters)) {
    await visit('schedules');
    await visit(`workflows?query=${encodeURIComponent(`${query} AND ExecutionStatus!="ContinuedAsNew"`)}`);
    if (!ids.length) await shows(/No Workflows Found/);
    const names = page.locator('main table').getByRole('link', { name: /^(order-A-1042|hostile)$/ });
    await eventually(async () => assert.deepEqual((await names.allInnerTexts()).map((id) => id.trim()).sort(), ids));
  }
});

async function assertInert() {
  for (const frame of markdown()) assert.equal(await frame.locator('body :is(a, img, b, button)').count(), 0);
}
await check('Markdown in a task stays text in the summary', async () => {
  await open(hostile, 'user-metadata', beforeRollover);
  await eventually(async () => assert.equal((await rendered())[0], `${HOSTILE.slice(0, 79)}…`));
  await assertInert();
});

await check(
  'after a rollover the details still give the task, and Markdown in it and in arguments stays text',
  async () => {
    assert.notEqual((await hostile.describe()).execution, beforeRollover);
    await open(hostile, 'user-metadata');
    await eventually(async () => {
      const details = (await rendered()).at(-1);
      assert(details.includes(`Task: ${HOSTILE} Needs approval`), details);
      assert(details.includes(JSON.stringify({ order: `${HOSTILE}\ufffd`, cents: 12_900 })), details);
    });
    await assertInert();
  },
);

await check('the codec endpoint decrypts payloads and details', async () => {
  await load(sealed);
  await open(secret, 'timeline');
  await shows(/Tell me the password/, /swordfish/, /Turn 1: model/);
  await open(secret, 'user-metadata');
  await eventually(async () => assert.match((await rendered()).at(-1), /^completed .* Task: Tell me the password/));
});

await check('without it, the same page shows only ciphertext', async () => {
  await codecServer.stop();
  await open(secret, 'timeline');
  await shows(/encryption-key-id/);
  assert.doesNotMatch(await page.locator('main').innerText(), /password|swordfish/);
});

await browser.close();
for (const { server, worker, client } of [plain, sealed]) {
  await Promise.all([worker.shutdown(), client.close()]);
  await server.stop();
}
rmSync(dir, { recursive: true, force: true });
console.log(`${counts.passed} passed, ${counts.failed} failed`);
process.exit(counts.failed ? 1 : 0);
