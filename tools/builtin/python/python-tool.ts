import { z } from 'zod';
import { toMs } from '../../../contracts/rules/duration';
import { formatBytes } from '../../../contracts/rules/sizes';
import { defineTool } from '../../define/define';
import type { ToolSource } from '../../tool';
import { type BuiltinOptions, withOptions } from '../options';
import { OUTPUT_BYTES, type PythonResult, sandboxCommand } from './sandbox';
import { SandboxPool } from './sandbox-pool';

export interface PythonToolOptions extends BuiltinOptions<{ code: string; timeout_seconds: number }> {
  /** What one program may allocate, in MiB, from 64 to 4096. Its files count, and the interpreter does not. Default 512. */
  memoryMb?: number;
}

const LONGEST_SECONDS = 120;
const LOADING_SECONDS = 15;

const input = z.object({
  code: z.string().max(500_000).regex(/\S/, 'must not be blank').describe('A whole program. Print what you want back.'),
  timeout_seconds: z.int().min(5).max(LONGEST_SECONDS).default(30).describe('The program is stopped after this long.'),
});

const output = z.object({ stdout: z.string(), stderr: z.string(), exit_code: z.int(), execution_time_ms: z.int() });

// A small model that is shown its example as JSON puts that JSON inside `code`.
const describe = (memoryMb: number): string =>
  `Run a Python 3 program and get its stdout, stderr and exit code. Use it for arithmetic, data and text.
Every call starts afresh: no variable or file survives. Only what you print comes back.
It has the standard library, but no pip packages (no numpy or pandas), network, host files, threads, subprocesses, stdin or named time zones.
Limits: ${memoryMb} MiB of memory, and ${formatBytes(OUTPUT_BYTES)} each of stdout and stderr.
An exception gives exit code 1 and its traceback, a time-out 124, and a program stopped at a limit 137.
An example of code: import statistics; print(statistics.median([3, 1, 4]))`;

/**
 * `execute_python_code`: CPython in a sandbox, one process a call. It needs the packages `deno` and `pyodide`.
 *
 * The sandbox is a Deno process with no permissions. It dies with its worker, or when its call is cancelled. Loading one
 * takes seconds, so the worker keeps a spare, and loading never counts against `timeout_seconds`. `timeout` defaults to
 * 3 minutes.
 */
export function pythonTool({ memoryMb = 512, ...options }: PythonToolOptions = {}): ToolSource {
  if (!Number.isInteger(memoryMb) || memoryMb < 64 || memoryMb > 4096)
    throw new Error('pythonTool: memoryMb must be a whole number from 64 to 4096.');
  const identity = withOptions(
    {
      name: 'execute_python_code',
      description: describe(memoryMb),
      effect: 'read',
      timeout: '3m',
      concurrency: 8,
      volatile: ['execution_time_ms'],
    },
    options,
  );
  const shortest = LONGEST_SECONDS + LOADING_SECONDS;
  if (toMs(identity.timeout ?? 0, 'pythonTool: timeout') < shortest * 1000)
    throw new Error(`pythonTool: timeout must be at least ${shortest}s, to load Python and run the longest program.`);

  return {
    async open() {
      const tool = defineTool({
        ...identity,
        input,
        output,
        run: ({ code, timeout_seconds }, { signal }): Promise<PythonResult> => pool.run(code, timeout_seconds, signal),
      });
      const pool = new SandboxPool(sandboxCommand(memoryMb * 2 ** 20));
      return { tools: [tool], close: () => pool.close() };
    },
  };
}
