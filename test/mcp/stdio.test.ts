import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { failure, listed, open, scripted } from './servers';

const tools = [listed('write'), listed('crash'), listed('slow')];
const answers = { crash: 'die', slow: 'hang' };
const env = { API_TOKEN: 'sk-very-secret' };
const pidOf = async (server) => JSON.parse(await server.call('write')).pid;

test('a write whose process dies is not sent again, and the next call gets a new process', async () => {
  const server = await scripted({ tools, answers }, { env });
  const first = await pidOf(server);
  const error = await failure(server.call('crash'));
  expect(error).toMatchObject({ name: 'Error', message: expect.stringContaining('out of memory, with [redacted]') });
  expect(inspect(error)).not.toContain(env.API_TOKEN);
  expect(server.received('tools/call')).toBe(2);
  expect(await pidOf(server)).not.toBe(first);
});

test('writes made just after a kill share one new process, and each is sent once', async () => {
  const server = await scripted({ tools });
  process.kill(await pidOf(server), 'SIGKILL');
  const pids = await Promise.all([1, 2, 3].map(() => pidOf(server)));
  expect([new Set(pids).size, server.received('initialize'), server.received('tools/call')]).toEqual([1, 2, 4]);
});

test('a server that cannot restart is a retryable failure, until it can', async () => {
  const server = await scripted({ tools });
  const script = readFileSync(server.script);
  rmSync(server.script);
  process.kill(await pidOf(server), 'SIGKILL');
  expect(await failure(server.call('write'))).toMatchObject({ name: 'ToolError', retryable: true });
  writeFileSync(server.script, script);
  expect(await pidOf(server)).toBeGreaterThan(0);
});

test('an aborted call is cancelled at the server and promises nothing', async () => {
  const server = await scripted({ tools, answers });
  const controller = new AbortController();
  const pending = failure(server.call('slow', {}, controller.signal));
  while (!server.received('tools/call')) await new Promise((resolve) => setTimeout(resolve, 10));
  controller.abort();
  expect((await pending).name).toBe('Error');
  await server.call('write');
  expect(server.received('notifications/cancelled')).toBe(1);
});

test('the server gets only its own variables, and ends when closed', async () => {
  const server = await scripted({ tools }, { env });
  const seen = JSON.parse(await server.call('write'));
  expect(seen.env).toContain('API_TOKEN');
  expect(seen.env).not.toContain('JEST_WORKER_ID');
  await server.close();
  expect(() => process.kill(seen.pid, 0)).toThrow('ESRCH');
  expect((await failure(server.call('write'))).message).toContain('closed');
  expect(server.received('initialize')).toBe(1);
});

test.each([
  [{ command: 'perdure-no-such-program' }, /Check its command.*ENOENT/],
  [{ args: ['-e', 'console.error("bad token", process.env.API_TOKEN)'] }, /bad token \[redacted\]/],
  [{ args: ['-e', 'process.stdin.resume()'], connectTimeout: 200 }, /connectTimeout.*timed out/],
])('a server that does not start gets a plain error %#', async (options, message) => {
  expect((await failure(open({ command: process.execPath, env, ...options }))).message).toMatch(message);
});
