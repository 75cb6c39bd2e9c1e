// Drives the built binary in a project of its own. Only the model is scripted.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createClient } from 'perdure/client';
import { findTemporalCli } from 'perdure/worker';
import { afterFile, start, tempFolder } from '../server/support';
import { startMockApi } from '../support/mock-api';
import { until } from '../support/until';

// One test starts a dozen processes, which is slow on a busy machine.
jest.setTimeout(400_000);

export const ROOT = join(__dirname, '../..');
export const BIN = join(ROOT, 'dist/cli/main.js');

export class Project {
  dir = tempFolder();
  env: Record<string, string> = { PATH: process.env.PATH, HOME: this.dir, PERDURE_NO_DOWNLOAD: '1' };

  constructor(files = {}) {
    mkdirSync(this.path('node_modules'));
    symlinkSync(ROOT, this.path('node_modules/perdure'));
    symlinkSync(join(ROOT, 'node_modules/zod'), this.path('node_modules/zod'));
    // Keeps an embedded server off Temporal's usual ports.
    this.write({ '.perdure/ports.json': '{"port":0,"uiPort":0}', ...files });
  }

  path = (name) => join(this.dir, name);

  write(files) {
    for (const [name, content] of Object.entries<string | Buffer>(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), content);
    }
  }

  withAgents(name = 'perdure.config.mjs') {
    copyFileSync(join(__dirname, 'agents.mjs'), this.path(name));
    return this;
  }

  launch(program, args, cwd = this.dir) {
    const child = spawn(program, args, { cwd, env: this.env });
    afterFile(() => child.kill('SIGKILL'));
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    child.stdin.on('error', () => {});
    const done = once(child, 'close').then(([code]) => ({ code, ...output }));
    const says = (pattern) =>
      until(() => {
        const match = (output.stdout + output.stderr).match(pattern);
        if (!match && child.exitCode !== null) throw new Error(`It exited without saying ${pattern}: ${output.stderr}`);
        return match;
      });
    return { child, done, says, kill: (signal) => child.kill(signal) && done };
  }

  spawn = (...args) => this.launch(process.execPath, [BIN, ...args]);

  pipe(input, ...args) {
    const { child, done } = this.spawn(...args);
    child.stdin.end(input);
    return done;
  }

  cli = (...args) => this.pipe('', ...args);

  cliIn = (folder, ...args) => this.launch(process.execPath, [BIN, ...args], this.path(folder)).done;

  async json(...args) {
    const { code, stdout, stderr } = await this.cli(...args, '--json');
    if (code) throw new Error(`perdure ${args.join(' ')} exited with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }

  async worker(...args) {
    const worker = this.spawn('worker', ...args);
    await worker.says('"RUNNING"');
    return worker;
  }

  /** The attempts that a run's tool has begun. */
  ran(run, tool) {
    const lines = existsSync(this.path('ledger.jsonl'))
      ? readFileSync(this.path('ledger.jsonl'), 'utf8').split('\n')
      : [];
    return lines
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter((entry) => entry.run === run && entry.tool === tool);
  }
}

/** A task that is its own script: the model plays these steps, and then repeats the last thing that it was told. */
export const task = (...steps) => JSON.stringify(steps);
export const call = (name, input = {}) => ({ calls: [{ name, input }] });
export const add = call('add', { a: 1, b: 2 });

export function play({ said, turn, results }) {
  const steps = said[0].startsWith('[') ? JSON.parse(said[0]) : [];
  return steps[turn] ?? { text: `Heard: ${said.length > 1 || !results.length ? said.at(-1) : results.at(-1).text}` };
}

/** A project with the tests' agent and the scripted model. With `server`, one server is up for the whole file. */
export function useProject({ server = true } = {}) {
  const project = Object.assign(new Project().withAgents(), { api: undefined, client: undefined, address: '' });
  beforeAll(async () => {
    project.api = await startMockApi();
    afterFile(project.api.close);
    project.api.script('scripted', play);
    Object.assign(project.env, project.api.env, { TEMPORAL_CLI: await findTemporalCli({ download: false }) });
    if (!server) return;
    project.address = (await start({ dir: project.path('.perdure'), uiPort: 0 })).address;
    project.client = await createClient({ address: project.address, namespace: 'default', tls: false });
    afterFile(() => project.client.close());
  });
  return project;
}

/** An error as a user should get it: exit code 1, one message, no stack. */
export function expectRefusal({ code, stdout, stderr }, pattern) {
  expect(stderr).toMatch(pattern);
  expect(stderr).toMatch(/^error: [^\n]+\n$/);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
}
