// A Temporal server, `perdure serve --worker` and a browser, with what the checks share.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { createClient } from 'perdure/client';
import { startServer } from 'perdure/worker';
import { chromium } from 'playwright-core';

export const DESKTOP = { width: 1360, height: 860 };
const PATIENCE_MS = 30_000;
const { PATH } = process.env;
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

export async function eventually(assertion) {
  for (const end = Date.now() + PATIENCE_MS; ; await sleep(50)) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

export const shows = (locator, ...patterns) =>
  eventually(async () => {
    const text = await locator.innerText();
    for (const pattern of patterns) assert.match(text, pattern);
  });

export const resultOf = (run) => run.result({ signal: AbortSignal.timeout(PATIENCE_MS) });
export const waitOf = (run) => eventually(async () => (await run.waits())[0] ?? assert.fail(`${run.id} has no wait.`));

async function serve(dir, temporal) {
  const flags = ['--port', '0', '--config', beside('perdure.config.mjs'), '--address', temporal.address, '--json'];
  const command = [beside('../../dist/cli/main.js'), 'serve', '--worker', '--temporal-ui', temporal.uiUrl, ...flags];
  const child = spawn(process.execPath, command, { cwd: dir, env: { PATH, HOME: dir, PERDURE_NO_DOWNLOAD: '1' } });
  process.once('exit', () => child.kill('SIGKILL'));
  let log = '';
  child.stderr.on('data', (data) => {
    log += data;
  });
  for await (const line of createInterface(child.stdout)) {
    const [link, url] = /(http:[^"]+)\/#token=[^"]+/.exec(line) ?? [];
    if (link) return { child, url, link };
  }
  throw new Error(`perdure serve stopped:\n${log}`);
}

async function openBrowser(dir, url) {
  const executablePath = PATH.split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);
  assert(executablePath, 'This check needs chromium on PATH.');
  // Playwright switches off background traffic. With no name resolving, only this machine's addresses are left.
  const args = ['--disable-quic', '--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  const browser = await chromium.launch({ executablePath, args, env: { PATH, HOME: dir } });
  const page = await browser.newPage({ viewport: DESKTOP, colorScheme: 'light' });
  page.setDefaultTimeout(PATIENCE_MS);
  const seen = { requests: [], violations: [], errors: [] };
  page.on('request', (request) => seen.requests.push(request.url()));
  page.on('pageerror', (error) => seen.errors.push(error.stack));
  await page.exposeFunction('reportViolation', (directive) => seen.violations.push(directive));
  await page.addInitScript(() =>
    addEventListener('securitypolicyviolation', (event) => window.reportViolation(event.effectiveDirective)),
  );
  await page.route(
    ({ origin }) => origin !== url,
    (route) => route.abort(),
  );
  return { browser, page, seen };
}

export async function startStage() {
  const dir = mkdtempSync(join(tmpdir(), 'perdure-console-'));
  const temporal = await startServer({ dir: join(dir, 'temporal'), port: 0, uiPort: 0, download: false });
  const { child, url, link } = await serve(dir, temporal);
  const client = await createClient({ address: temporal.address, namespace: 'default', tls: false });
  const { browser, page, seen } = await openBrowser(dir, url);
  const visit = (path) => page.goto(`${url}/#/${path}`);
  return {
    page,
    client,
    seen,
    url,
    link,
    temporalUi: temporal.uiUrl,
    visit,
    thread: page.getByRole('region', { name: 'Conversation' }),
    button: (name, within = page) => within.getByRole('button', { name, exact: true }),
    /** The first word of `task` chooses the script in perdure.config.mjs. */
    start: (id, task, options) => client.start('desk', { id, task, ...options }),
    /** Lets the model or tool that waits at this gate go on. */
    open: (gate) => writeFileSync(join(dir, gate), ''),
    async stop() {
      await Promise.all([browser.close(), client.close()]);
      child.kill('SIGKILL');
      await temporal.stop();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
