import { execFileSync } from 'node:child_process';
import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@temporalio/client';
import { findServer, findTemporalCli } from '../../worker/server/index.js';
import { call, isListening, portOf, start, tempFolder, untilClosed } from './support.js';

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

test('a server that dies just after it has announced its port is started again', async () => {
  const dir = tempFolder();
  const cli = join(dir, 'temporal');
  const script = `#!/bin/sh\nmkdir "$0.died" 2>/dev/null && { echo "$*" | sed 's/--port=/:/'; exit 2; }\nexec "$0.real" "$@"\n`;
  writeFileSync(cli, script, { mode: 0o755 });
  symlinkSync(await findTemporalCli({ download: false }), `${cli}.real`);
  const env = jest.replaceProperty(process, 'env', { ...process.env, TEMPORAL_CLI: cli });
  const server = await start({ dir, ui: false }).finally(() => env.restore());
  expect([existsSync(`${cli}.died`), await isListening(server.address)]).toEqual([true, true]);
});
