import { execFileSync } from 'node:child_process';
import { Client } from '@temporalio/client';
import { findServer } from '../../worker/server/index.js';
import { call, portOf, start, tempFolder, untilClosed } from './support.js';

test('after kill -9 the server comes back at its address with its runs and its UI link', async () => {
  const dir = tempFolder();
  const killed = await start({ dir });
  await call(killed.address, (connection) =>
    new Client({ connection }).workflow.start('waits', { workflowId: 'kept', taskQueue: 'none' }),
  );
  process.kill(killed.pid, 'SIGKILL');

  const again = await start({ dir, port: portOf(killed.address) });
  expect(again.pid).not.toBe(killed.pid);
  expect([again.address, again.uiUrl]).toEqual([killed.address, killed.uiUrl]);
  // The old handle has no hold on the new server.
  await killed.stop();
  const run = await call(again.address, (connection) =>
    new Client({ connection }).workflow.getHandle('kept').describe(),
  );
  expect(run.status.name).toBe('RUNNING');
});

test('kill -9 on the keeper takes the server with it, and what it leaves misleads nobody', async () => {
  const dir = tempFolder();
  const orphan = await start({ dir, ui: false });
  process.kill(Number(execFileSync('ps', ['-o', 'ppid=', '-p', String(orphan.pid)])), 'SIGKILL');
  await untilClosed(orphan.address);
  expect(await findServer(dir)).toBeUndefined();

  const [one, two] = await Promise.all([1, 2].map(() => start({ dir, ui: false, port: undefined })));
  expect(one.pid).not.toBe(orphan.pid);
  expect([two.pid, two.address]).toEqual([one.pid, orphan.address]);
});
