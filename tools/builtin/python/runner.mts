// Deno runs this file, twice in one process: Python blocks its own thread, so the main thread stays free to watch it.
// Arguments: pyodide's folder, the memory limit in bytes, and the Python that runs a program.
// One byte on stdout says that Python has loaded. The program then arrives on stdin as a line of JSON.
import { pathToFileURL } from 'node:url';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';
import type * as Pyodide from 'pyodide';

interface Output {
  writeSync(bytes: Uint8Array): number;
}

declare const Deno: {
  args: [string, string, string];
  stdin: { readable: ReadableStream<Uint8Array> };
  stdout: Output;
  stderr: Output;
  permissions: { revokeSync(permission: { name: 'read' }): unknown };
  memoryUsage(): { rss: number };
  exit(code: number): never;
};

const [folder, memoryLimit, launcher] = Deno.args;
const encode = (text: string): Uint8Array => new TextEncoder().encode(text);

function stop(reason: string, code: number): never {
  try {
    Deno.stderr.writeSync(encode(`\n${reason}\n`));
  } finally {
    Deno.exit(code);
  }
}

async function watch(): Promise<void> {
  const crash = (reason: string): never => stop(`Stopped: the interpreter crashed (${reason}).`, 1);
  const python = new Worker(new URL(import.meta.url), { env: {} });
  python.on('error', (error) => crash(error.message));
  python.on('exit', () => crash('its thread ended'));
  python.on('message', (end: number | string) => (typeof end === 'number' ? Deno.exit(end) : crash(end)));

  let request = '';
  for await (const text of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
    request += text;
    if (!text.endsWith('\n')) continue;
    python.postMessage(JSON.parse(request));
    // The cap on Python's heap misses in-memory files and JavaScript buffers.
    const most = Deno.memoryUsage().rss + Number(memoryLimit);
    setInterval(() => Deno.memoryUsage().rss > most && stop('Stopped: the program ran out of memory.', 137), 10);
  }
  // Stdin closes when the parent dies, however it dies.
  Deno.exit(1);
}

/** An exit code, which `os._exit` throws, or else the reason for a crash. */
const ending = (error: Error & { status?: number }): number | string => error.status ?? String(error.message);

async function interpret(): Promise<void> {
  const { loadPyodide } = (await import(pathToFileURL(`${folder}/pyodide.mjs`).href)) as typeof Pyodide;
  // Unbuffered, so that what was printed survives a kill. The name would otherwise be a path on the host.
  const settings = { indexURL: `${folder}/`, jsglobals: {}, args: ['-u'], _sysExecutable: 'python' };
  const pyodide = await loadPyodide(settings);
  let stdout = Deno.stdout;
  // On a crash pyodide logs a JavaScript stack, of no use to the reader, and then writes Python's to stdout.
  console.error = () => {
    stdout = Deno.stderr;
  };
  process.on('unhandledRejection', (error: Error) => parentPort?.postMessage(ending(error)));
  pyodide.setStdin({ stdin: () => null });
  pyodide.setStdout({ write: (bytes: Uint8Array) => stdout.writeSync(bytes) });
  pyodide.setStderr({ write: (bytes: Uint8Array) => Deno.stderr.writeSync(bytes) });
  const launch = pyodide.runPython(launcher) as { callPromising(code: string): Promise<number> };
  Deno.permissions.revokeSync({ name: 'read' });
  Deno.stdout.writeSync(encode('.'));

  const code = await new Promise<string>((resolve) => parentPort?.once('message', resolve));
  // A promising call lets Python suspend, which `asyncio.run` needs.
  parentPort?.postMessage(await launch.callPromising(code).catch(ending));
}

await (isMainThread ? watch() : interpret());
