import { findServer } from '../../worker/server/index.js';
import { call, command, isListening, start, tempFolder, untilClosed } from './support.js';

test('commands that start together share one server, which lasts until the last is done', async () => {
  const dir = tempFolder();
  const commands = await Promise.all([1, 2, 3, 4].map(() => command(dir)));
  const found = await findServer(dir);
  expect(commands.map(({ pid, address }) => [pid, address])).toEqual(Array(4).fill([found.pid, found.address]));

  for (const { child, exited } of commands) {
    child.stdin.end();
    await exited;
  }
  await call(found.address, (to) => to.workflowService.getSystemInfo({}));
  await found.stop();
  expect(() => process.kill(found.pid, 0)).toThrow('ESRCH');
  expect(await findServer(dir)).toBeUndefined();
});

test('Ctrl-C on the first command spares the server, and kill -9 on the last one ends it', async () => {
  const dir = tempFolder();
  const first = await command(dir);
  const second = await command(dir);
  process.kill(-first.child.pid, 'SIGINT');
  await first.exited;
  const third = await findServer(dir);
  expect(third.pid).toBe(first.pid);
  await third.stop();
  expect(await isListening(first.address)).toBe(true);

  second.child.kill('SIGKILL');
  await untilClosed(first.address);
  expect(await findServer(dir)).toBeUndefined();
});

test('a command that comes while the server is stopping gets a new one', async () => {
  const dir = tempFolder();
  const old = await start({ dir, ui: false });
  const stopped = old.stop();
  await untilClosed(old.address);
  const fresh = await start({ dir, ui: false });
  await stopped;
  expect(fresh.pid).not.toBe(old.pid);
  expect(await isListening(fresh.address)).toBe(true);
});
