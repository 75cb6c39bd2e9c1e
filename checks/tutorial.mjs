// Follows the tutorial and the guides from their own text, each in an empty folder. Needs a build, `curl` and `chromium`.
// Usage: node checks/tutorial.mjs [PAGE.md ...]
//
// A ```ts block is saved under the name in its first line, and a ```sh block is run. Each line of a ```text block must be
// in the output of the block before it, in order, with … for anything. A guide starts from the tutorial's packages and
// files. Two things differ from what a reader does: `npm install` links packages, and ports are free ones.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { findTemporalCli } from 'perdure/worker';
import { chromium } from 'playwright-core';
import { Project, ROOT, STEP_MS } from './tutorial/project.mjs';

const TUTORIAL = 'tutorial.md';
const PAGES = [TUTORIAL, 'runs.md', 'waiting.md', 'fan-out.md', 'customers.md', 'testing.md'];
const STEP =
  /^```(?<kind>\w+)\n(?<code>[\s\S]*?)^```|^Go to \*\*(?<place>.+?)\*\* and press \*\*(?<button>.+?)\*\*|Keep `(?<kept>.+?)` running/gm;
const PAGE_PORT = '3000';

function readSteps(page) {
  const text = readFileSync(join(ROOT, 'docs', page), 'utf8');
  return [...text.matchAll(STEP)].map(({ index, groups }) => ({
    ...groups,
    where: `${page}:${text.slice(0, index).split('\n').length}`,
  }));
}

class Reader {
  outputs = 0;
  #output = '';
  #consoleLink;
  #port;

  constructor(project) {
    this.project = project;
  }

  async follow({ kind, code, place, button, kept }) {
    const name = /^\/\/ (\S+\.ts)\n/.exec(code)?.[1];
    if (place) await this.#press(place, button);
    else if (kept || kind === 'sh') await this.#run(kept ?? code);
    else if (kind === 'text') this.#expect(code);
    else if (name) this.project.save(name, code.replace(`port: ${PAGE_PORT}`, 'port: 0'));
  }

  async #run(code) {
    const { project } = this;
    const script = code.trim().replace(/^npm install (.*)$/m, (_, specifiers) => {
      for (const specifier of specifiers.split(' ')) project.install(specifier);
      return '';
    });
    if (script.startsWith('npx perdure dev'))
      this.#consoleLink = await project.leaveRunning(`${script} --console-port 0`, /Console +(\S+)\n/);
    else if (script === 'npx jiti server.ts') this.#port = await project.leaveRunning(script, /Listening on (\d+)\n/);
    else this.#output = await project.run(script.replaceAll(`:${PAGE_PORT}/`, `:${this.#port}/`));
  }

  #expect(text) {
    const output = this.#output;
    let from = 0;
    for (const piece of text.split(/[…\n]/).filter(Boolean)) {
      const at = output.indexOf(piece, from);
      assert(at >= 0, `The page promises ${piece}\nThe output was:\n${output}`);
      from = at + piece.length;
    }
    // Or "Payments: 1" would be found in "Payments: 12".
    if (!text.trim().endsWith('…')) assert.equal(output[from], '\n', output);
    this.outputs++;
  }

  async #press(place, button) {
    const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
    const browser = await chromium.launch({ executablePath, env: this.project.env });
    try {
      const page = await browser.newPage();
      page.setDefaultTimeout(STEP_MS);
      await page.goto(this.#consoleLink);
      await page.getByRole('link', { name: place }).first().click();
      const [response] = await Promise.all([
        page.waitForResponse((each) => each.request().method() === 'POST'),
        page.getByRole('button', { name: button, exact: true }).click(),
      ]);
      assert.equal(response.status(), 200);
    } finally {
      await browser.close();
    }
  }
}

const temporalCli = await findTemporalCli({ download: false });
const start = readSteps(TUTORIAL).filter(({ kind, code }) => kind === 'ts' || code?.includes('npm install'));
const named = process.argv.slice(2).map((page) => basename(page));

for (const page of named.length ? named : PAGES) {
  const began = Date.now();
  const reader = new Reader(new Project(temporalCli));
  try {
    if (page !== TUTORIAL) for (const step of start) await reader.follow(step);
    for (const step of readSteps(page)) {
      console.log(`  ${step.where} ${(step.code ?? step.kept ?? step.button).split('\n')[0]}`);
      await reader.follow(step);
    }
    assert(reader.outputs, `${page} shows no output to check.`);
    console.log(`${page} holds. Outputs checked: ${reader.outputs}, in ${Math.round((Date.now() - began) / 1000)} s.`);
  } finally {
    await reader.project.close();
  }
}
