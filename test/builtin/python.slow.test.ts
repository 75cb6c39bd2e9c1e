import { spawnSync } from 'node:child_process';
import { pythonTool } from '../../tools/builtin';
import { until } from '../support/until';
import { call, childrenOf, open, refusal } from './call';

let python: Awaited<ReturnType<typeof open>>;
const run = (code: string, more = {}) => call(python.tool, { code, ...more });

beforeAll(async () => {
  python = await open(pythonTool({ memoryMb: 128 }));
});
afterAll(() => python.close());

test('runs CPython with its standard library, and reports an exception with its traceback', async () => {
  const result = await run(`
import asyncio, dataclasses, decimal, os, sys
@dataclasses.dataclass
class Bucket:
    rate: decimal.Decimal
async def refill():
    await asyncio.sleep(0)
    return Bucket(round(decimal.Decimal(1000) / 60, 2))
print(__name__, asyncio.run(refill()).rate, "é🎉", end="")
print("warned", file=sys.stderr)
open("left-behind", "w").close()
1 / 0`);
  expect(result).toEqual({
    stdout: '__main__ 16.67 é🎉',
    stderr: expect.stringMatching(
      /^warned\nTraceback.*\n {2}File "main.py", line 12.*\n {4}1 \/ 0\n.*\nZeroDivisionError/,
    ),
    exit_code: 1,
    execution_time_ms: expect.any(Number),
  });
});

test('starts afresh, even if the spare has died, and gives the exit code', async () => {
  const [{ pid }] = childrenOf(process.pid, 'runner.m');
  process.kill(pid, 'SIGKILL');
  await until(() => spawnSync('ps', ['-p', String(pid)]).status !== 0);
  const code = 'import os, sys\nprint(os.path.exists("left-behind"), "Bucket" in globals())\nsys.exit(3)';
  expect(await run(code)).toMatchObject({ stdout: 'False False\n', stderr: '', exit_code: 3 });
});

test('a time-out keeps what was printed', async () => {
  expect(await run('print("so far", end="")\nwhile True: pass', { timeout_seconds: 5 })).toMatchObject({
    stdout: 'so far',
    stderr: expect.stringContaining('timed out after 5 seconds'),
    exit_code: 124,
  });
});

test('memory is capped in the heap and in files', async () => {
  const result = await run(`
try: bytearray(200_000_000)
except MemoryError: print("heap")
with open("big", "wb") as file:
    for _ in range(1000): file.write(bytes(1_000_000))`);
  expect(result).toMatchObject({ stdout: 'heap\n', stderr: expect.stringContaining('out of memory'), exit_code: 137 });
});

test('a flood of output is cut', async () => {
  const { stdout, stderr, exit_code } = await run('while True: print("x" * 999)');
  expect([stdout.length, exit_code]).toEqual([256 * 1024, 137]);
  expect(stderr).toContain('more than 256 KiB to stdout');
});

test('a crash of the interpreter is a result, without paths of the host', async () => {
  const result = await run('import os\nprint("before")\nos.abort()');
  expect(result).toMatchObject({ stdout: 'before\n', stderr: expect.stringContaining('crashed'), exit_code: 1 });
  expect(result.stderr).not.toContain('node_modules');
});

test('checks its arguments and settings', async () => {
  expect(await python.tool.parseInput({ code: 'pass' })).toMatchObject({ value: { timeout_seconds: 30 } });
  for (const timeout_seconds of [4, 121])
    expect(await refusal(python.tool, { code: 'pass', timeout_seconds })).toMatch(/^timeout_seconds: /);
  expect(await refusal(python.tool, { code: ' \n' })).toMatch(/^code: /);
  expect(python.tool.policy.timeout).toBeGreaterThan(120_000);
  expect(() => pythonTool({ timeout: '2m' })).toThrow('at least 135s');
  expect(() => pythonTool({ memoryMb: 1 })).toThrow('from 64 to 4096');
});
