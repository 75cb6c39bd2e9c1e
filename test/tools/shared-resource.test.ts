import { sharedResource } from 'perdure';
import { createWorker } from 'perdure/worker';
import { start } from '../server/support';

test('it opens once for callers at the same time, again after a failure, and again after closing', async () => {
  let opened = 0;
  const closed = [];
  const pool = sharedResource({
    async open() {
      if (++opened === 1) throw new Error('refused');
      return opened;
    },
    close: (value) => closed.push(value),
  });
  await pool.close();
  await expect(pool.get()).rejects.toThrow('refused');
  expect(await Promise.all([pool.get(), pool.get()])).toEqual([2, 2]);
  await Promise.all([pool.close(), pool.close()]);
  expect(closed).toEqual([2]);
  expect(await pool.get()).toBe(3);
  await pool.close();
});

test('the last worker closes them, each before the one it was built on, whichever throws', async () => {
  const { address } = await start();
  const [closed, logged] = [[], []];
  const pool = sharedResource({ open: () => 'pool', close: (name) => closed.push(name) });
  const cache = sharedResource({
    open: async () => `cache on ${await pool.get()}`,
    close(name) {
      closed.push(name);
      throw new Error('stuck');
    },
  });
  const log = ({ error }) => error && logged.push(error);
  const workers = [];
  for (const taskQueue of ['a', 'b']) workers.push(await createWorker({ agents: [], address, taskQueue, log }));
  await cache.get();
  await workers[0].shutdown();
  expect(closed).toEqual([]);
  await workers[1].shutdown();
  expect(closed).toEqual(['cache on pool', 'pool']);
  expect(logged).toContain('stuck');
});

test('a value in place of a function is refused', () => {
  expect(() => sharedResource({ open: {} })).toThrow(/takes functions/);
});
