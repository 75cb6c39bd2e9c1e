import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { devNull } from 'node:os';
import { dirname, extname, join, relative } from 'node:path';
import { formatBytes } from '../../../contracts/rules/sizes';
import { loadPeer } from '../../../util/load-peer';
import { LAUNCHER } from './launcher';

export interface PythonResult {
  stdout: string;
  stderr: string;
  exit_code: number;
  execution_time_ms: number;
}

/** For stdout and for stderr. */
export const OUTPUT_BYTES: number = 256 * 1024;
const WASM_PAGE_BYTES = 65_536;
// As timeout(1) and a shell report them.
const TIMED_OUT = 124;
const KILLED = 137;

export interface Command {
  deno: string;
  args: string[];
  cwd: string;
}

/** How to start a sandbox. */
export function sandboxCommand(memoryBytes: number): Command {
  const peer = <Module>(name: string): Module => loadPeer<Module>(name, 'pythonTool', 'deno pyodide');
  // This finds the binary whether or not npm ran the package's install script.
  const deno = peer<{ runInstall(): string }>('deno/install_api.cjs').runInstall();
  peer('pyodide/package.json');
  const pyodide = dirname(require.resolve('pyodide/package.json'));
  const runner = join(__dirname, `runner.m${extname(__filename).slice(1)}`);
  const args = [
    'run',
    ...['--quiet', '--no-prompt', '--no-remote', '--no-npm', '--no-config', '--no-lock', '--no-code-cache'],
    // Relative, because Deno splits this list at any comma in the project's path.
    `--allow-read=.,${relative(pyodide, runner)}`,
    // Without `eval`, Python cannot turn its bridge to JavaScript into code of its own.
    `--v8-flags=--disallow-code-generation-from-strings,--wasm-max-mem-pages=${memoryBytes / WASM_PAGE_BYTES}`,
    runner,
    pyodide,
    String(memoryBytes),
    LAUNCHER,
  ];
  return { deno, args, cwd: pyodide };
}

/** One process, which loads Python at once and then runs one program. */
export class Sandbox {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #output: Record<'stdout' | 'stderr', Buffer[]> = { stdout: [], stderr: [] };
  readonly #loaded: Promise<boolean>;
  readonly #ended: Promise<number | null>;
  #stopped?: { reason: string; code: number };

  constructor({ deno, args, cwd }: Command) {
    this.#child = spawn(deno, args, {
      cwd,
      // Deno's caches need no permission, so they get nowhere to write.
      env: { DENO_NO_UPDATE_CHECK: '1', NO_COLOR: '1', DENO_DIR: devNull, TMPDIR: devNull },
      // Ctrl-C is for the worker, which lets calls finish.
      detached: true,
      windowsHide: true,
    });
    const { stdin, stdout } = this.#child;
    this.#ended = new Promise((resolve) => this.#child.on('close', resolve));
    this.#child.on('error', (error) => this.#output.stderr.push(Buffer.from(error.message)));
    // A process that died unread shows in its exit code.
    stdin.on('error', () => {});
    this.#collect('stderr');
    this.#loaded = new Promise((resolve) => {
      this.#child.on('close', () => resolve(false));
      stdout.once('data', () => {
        this.#output.stderr.length = 0;
        this.#collect('stdout');
        resolve(true);
      });
    });
    this.#keepNodeAlive('unref');
  }

  get alive(): boolean {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  /** Whatever the program does is a result. This rejects only when Python cannot load or `signal` aborts. */
  async run(code: string, seconds: number, signal: AbortSignal): Promise<PythonResult> {
    const abort = (): void => void this.kill();
    let timer: NodeJS.Timeout | undefined;
    this.#keepNodeAlive('ref');
    signal.addEventListener('abort', abort);
    try {
      signal.throwIfAborted();
      const loaded = await this.#loaded;
      signal.throwIfAborted();
      if (!loaded) throw new Error(`The Python sandbox did not start: ${this.#text('stderr').trim()}`);

      const started = performance.now();
      timer = setTimeout(() => this.#stop(`timed out after ${seconds} seconds`, TIMED_OUT), seconds * 1000);
      this.#child.stdin.write(`${JSON.stringify(code)}\n`);
      const exitCode = await this.#ended;
      signal.throwIfAborted();
      if (exitCode === null) this.#stop(`was killed by ${this.#child.signalCode}`, KILLED);
      return {
        stdout: this.#text('stdout'),
        stderr: this.#text('stderr') + (this.#stopped ? `\nStopped: the program ${this.#stopped.reason}.\n` : ''),
        exit_code: this.#stopped?.code ?? exitCode ?? KILLED,
        execution_time_ms: Math.round(performance.now() - started),
      };
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
      await this.kill();
    }
  }

  async kill(): Promise<void> {
    this.#keepNodeAlive('ref');
    this.#child.kill('SIGKILL');
    await this.#ended;
  }

  #stop(reason: string, code: number): void {
    this.#stopped ??= { reason, code };
    this.#child.kill('SIGKILL');
  }

  #collect(name: 'stdout' | 'stderr'): void {
    let room = OUTPUT_BYTES;
    this.#child[name].on('data', (chunk: Buffer) => {
      if (room > 0) this.#output[name].push(chunk.subarray(0, room));
      room -= chunk.length;
      if (room < 0) this.#stop(`wrote more than ${formatBytes(OUTPUT_BYTES)} to ${name}, which is truncated`, KILLED);
    });
  }

  #text(name: 'stdout' | 'stderr'): string {
    return Buffer.concat(this.#output[name]).toString();
  }

  /** A spare must not hold up a process that has nothing else to do. */
  #keepNodeAlive(how: 'ref' | 'unref'): void {
    const { stdin, stdout, stderr } = this.#child;
    for (const handle of [this.#child, stdin as Socket, stdout as Socket, stderr as Socket]) handle[how]();
  }
}
