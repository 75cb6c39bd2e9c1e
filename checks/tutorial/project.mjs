// A reader's folder, with the shells that run in it. They get a clean environment.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** Only a step that hangs takes this long. */
export const STEP_MS = 180_000;

const manifest = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

export class Project {
  dir = mkdtempSync(join(tmpdir(), 'perdure-tutorial-'));
  #shells = [];

  constructor(temporalCli) {
    this.env = {
      PATH: process.env.PATH,
      HOME: this.dir,
      PERDURE_NO_DOWNLOAD: '1',
      TEMPORAL_CLI: temporalCli,
      npm_config_offline: 'true',
      npm_config_update_notifier: 'false',
    };
    // Keeps the embedded server off Temporal's usual ports.
    this.save('.perdure/ports.json', '{"port":0,"uiPort":0}');
  }

  save(name, text, options) {
    writeFileSync(this.#place(name), text, options);
  }

  /** Links this repository's copy of a package, in place of `npm install`. */
  install(specifier) {
    const [, wanted, major] = /^(@?[^@]+)(?:@(\d+))?$/.exec(specifier);
    const isOwn = specifier.endsWith(`/perdure-${manifest(ROOT).version}.tgz`);
    const folder = isOwn ? ROOT : join(ROOT, 'node_modules', wanted);
    const { name, version, bin = {} } = manifest(folder);
    if (major) assert.equal(version.split('.')[0], major, `The page installs another version of ${name}.`);
    symlinkSync(folder, this.#place(`node_modules/${name}`));
    for (const [command, file] of Object.entries(bin))
      this.save(`node_modules/.bin/${command}`, `#!/bin/sh\nexec node '${join(folder, file)}' "$@"\n`, { mode: 0o755 });
  }

  /** Runs a script to its end, and gives its output. */
  async run(script) {
    const shell = this.#start(script);
    await until(shell, () => shell.isClosed);
    assert.equal(shell.child.exitCode, 0, shell.output);
    return shell.output;
  }

  /** Starts what the reader leaves running, and gives the first group of the line which says that it is ready. */
  leaveRunning(script, ready) {
    const shell = this.#start(script);
    return until(shell, () => ready.exec(shell.output)?.[1]);
  }

  async close() {
    for (const { child, isClosed, closed } of this.#shells.reverse()) {
      if (isClosed) continue;
      process.kill(-child.pid, 'SIGTERM');
      const timer = setTimeout(() => process.kill(-child.pid, 'SIGKILL'), 30_000);
      await closed;
      clearTimeout(timer);
    }
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 10 });
  }

  #place(name) {
    mkdirSync(dirname(join(this.dir, name)), { recursive: true });
    return join(this.dir, name);
  }

  /** Each shell leads a process group, by which all that it started is stopped. */
  #start(script) {
    const options = { cwd: this.dir, env: this.env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] };
    const child = spawn('bash', ['-ec', script], options);
    const shell = { child, output: '', isClosed: false, closed: once(child, 'close') };
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text) => {
        shell.output += text;
      });
    child.on('close', () => {
      shell.isClosed = true;
    });
    this.#shells.push(shell);
    return shell;
  }
}

async function until(shell, found) {
  for (const deadline = Date.now() + STEP_MS; ; await sleep(50)) {
    const value = found();
    if (value) return value;
    assert(!shell.isClosed && Date.now() < deadline, `It ended or hung, after saying:\n${shell.output}`);
  }
}
