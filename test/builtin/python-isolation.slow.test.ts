import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { pythonTool } from '../../tools/builtin';
import { sandboxCommand } from '../../tools/builtin/python/sandbox';
import { until } from '../support/until';
import { call, childrenOf, open, processes, startOwner } from './call';

describe('canaries', () => {
  const SECRET = 'the canary sang';
  const folder = mkdtempSync(join(tmpdir(), 'perdure-canary-'));
  const file = join(folder, 'canary.json');
  const listener = createServer((_request, response) => response.end(SECRET));
  let connections = 0;
  let port: number;

  beforeAll(async () => {
    writeFileSync(file, JSON.stringify(SECRET));
    process.env.PERDURE_CANARY = SECRET;
    listener.on('connection', () => connections++);
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    port = (listener.address() as AddressInfo).port;
  });
  afterAll(() => {
    listener.close();
    rmSync(folder, { recursive: true });
  });

  test('Python reaches no file, variable, process or listener', async () => {
    const attempts = [
      `open("${file}").read()`,
      `open("${folder}/written", "w")`,
      `os.environ["PERDURE_CANARY"]`,
      `subprocess.run(["touch", "${folder}/ran"])`,
      `os.system("touch ${folder}/ran")`,
      `socket.create_connection(("127.0.0.1", ${port}), 1).recv(1)[0]`,
      `js.fetch("http://127.0.0.1:${port}")`,
      `pyodide_js.constructor.constructor("return Deno")()`,
    ];
    const { tool, close } = await open(pythonTool());
    const { stdout, stderr } = await call(tool, {
      code: `import js, os, posix, pyodide_js, socket, subprocess
for attempt in ${JSON.stringify(attempts)}:
    try: print("reached", attempt, eval(attempt))
    except Exception: print("refused")
posix.system("touch ${folder}/ran")`,
    }).finally(close);
    expect(stdout).toBe('refused\n'.repeat(attempts.length));
    expect(stderr).toContain('crashed');
    expect([readdirSync(folder), connections]).toEqual([['canary.json'], 0]);
  });

  test('nor would JavaScript in its process, though it reaches them all once permitted', async () => {
    const script = join(folder, 'probe.mjs');
    writeFileSync(
      script,
      `for (const attempt of [
        () => Deno.readTextFile('${file}'),
        () => Deno.env.get('PERDURE_CANARY'),
        () => new TextDecoder().decode(new Deno.Command('/bin/cat', { args: ['${file}'] }).outputSync().stdout),
        async () => (await fetch('http://127.0.0.1:${port}')).text(),
      ]) console.log(await (async () => attempt())().then((text) => text.includes('${SECRET}'), (error) => error.name));`,
    );
    const { deno, args, cwd } = sandboxCommand(2 ** 27);
    const flags = args.filter((arg) => arg.startsWith('--'));
    const env = { PERDURE_CANARY: SECRET, NO_COLOR: '1', DENO_NO_UPDATE_CHECK: '1', DENO_DIR: join(folder, 'cache') };
    const probe = async (flags: string[]) =>
      (await promisify(execFile)(deno, ['run', ...flags, script], { env, cwd })).stdout;
    expect(await probe(flags)).toBe('NotCapable\n'.repeat(4));
    expect(await probe(['--allow-all', '--no-config'])).toBe('true\n'.repeat(4));
  });
});

describe('no sandbox is left behind', () => {
  const sandboxes = (owner = process.pid) => childrenOf(owner, 'runner.m').map(({ pid }) => pid);

  test('by a cancelled call or a closed source', async () => {
    const { tool, close } = await open(pythonTool());
    const [first] = sandboxes();
    const cancel = new AbortController();
    const cancelled = call(tool, { code: 'while True: pass' }, { signal: cancel.signal });
    const cutShort = call(tool, { code: 'while True: pass' }).catch((error) => error.message);
    await until(() => sandboxes().length === 3);
    cancel.abort(new Error('cancelled'));
    await expect(cancelled).rejects.toThrow('cancelled');
    expect(sandboxes()).not.toContain(first);
    await close();
    expect(await cutShort).toContain('closed');
    expect(sandboxes()).toEqual([]);
  });

  test('by a killed worker, even in a busy loop', async () => {
    // Only a running loop goes on using CPU after a later sandbox has loaded and finished.
    const owner = startOwner(`
      const { tools: [tool] } = await tools.pythonTool().open({});
      const run = (code) => tool.run({ code, timeout_seconds: 120 }, { signal: new AbortController().signal });
      run('while True: pass');
      console.log((await run('print("loaded")')).stdout);`);
    await once(owner.stdout, 'data');
    const used = () => childrenOf(owner.pid, 'runner.m')[0].cpu;
    const loading = used();
    await until(() => used() >= loading + 2);
    const left = sandboxes(owner.pid);
    expect(left).toHaveLength(2);
    owner.kill('SIGKILL');
    await until(() => !processes().some(({ pid }) => left.includes(pid)));
  });

  test('by a process that never closes the source', async () => {
    expect(await once(startOwner('await tools.pythonTool().open({})'), 'exit')).toEqual([0, null]);
  });
});
