import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createClient } from 'perdure/client';
import { createWorker, findTemporalCli } from 'perdure/worker';
import { freePort } from '../../worker/server/ports';
import { agent, done } from '../support/runs';
import { until } from '../support/until';
import { afterFile, start, tempFolder } from './support';

test('runs that were queued on a server without fairness or labels are served once it has them', async () => {
  const dir = tempFolder();
  const port = await freePort();
  const args = [
    'server',
    'start-dev',
    '--headless',
    '--ip=127.0.0.1',
    `--port=${port}`,
    `--db-filename=${join(dir, 'temporal.db')}`,
  ];
  const plain = spawn(await findTemporalCli({ download: false }), args, { env: {}, stdio: 'ignore' });
  afterFile(() => plain.kill('SIGKILL'));
  const connection = { namespace: 'default', tls: false };
  const before = await until(() =>
    createClient({ ...connection, address: `127.0.0.1:${port}` }).catch(() => undefined),
  );
  const ids = Array.from({ length: 8 }, (_, n) => `queued-${n}`);
  for (const id of ids)
    await until(() => before.start('agent', { id, task: 'Go.', labels: { tenant: 'north' } }).catch(() => undefined));
  const request = { namespace: 'default', taskQueue: { name: 'perdure' }, taskQueueType: 1, reportStats: true };
  await until(
    async () =>
      Number((await before.temporal.workflowService.describeTaskQueue(request)).stats.approximateBacklogCount) === 8,
  );
  await before.close();
  plain.kill('SIGINT');
  await once(plain, 'exit');

  const { address } = await start({ dir, ui: false });
  const client = await createClient({ ...connection, address });
  await until(() => client.temporal.workflow.count("PerdureLabels = 'a'").catch(() => undefined));
  const worker = await createWorker({ ...connection, address, agents: [agent(() => done)], signals: [], log() {} });
  void worker.run();
  const results = await Promise.all(ids.map((id) => client.get(id).result()));
  expect(results.map(({ status }) => status)).toEqual(ids.map(() => 'completed'));
  await until(async () => (await client.temporal.workflow.count("PerdureLabels = 'tenant=north'")).count === 8);
  await Promise.all([client.close(), worker.shutdown()]);
});
