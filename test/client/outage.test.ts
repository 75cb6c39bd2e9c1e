import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from 'perdure/client';
import { portOf, start, tempFolder } from '../server/support';

/** A client whose server has been killed. */
async function stranded() {
  const dir = tempFolder();
  const { address, pid, stop } = await start({ dir, ui: false });
  const client = await createClient({ address, namespace: 'default', tls: false });
  const run = await client.start('agent', { task: 'Wait.' });
  process.kill(pid, 'SIGKILL');
  await stop();
  return { client, run, restart: () => start({ dir, ui: false, port: portOf(address) }) };
}

test('closing a client in an outage fails its requests, and not the process', async () => {
  const { client, run } = await stranded();
  const waits = Promise.allSettled([run.result(), run.events().next(), client.hasWorker()]);
  await sleep(300);
  await client.close();
  expect((await waits).map(({ status }) => status)).toEqual(['rejected', 'rejected', 'rejected']);
  await expect(client.hasWorker()).rejects.toThrow(/shut down/);
});

test('a request that is aborted in an outage is not sent when the server is back', async () => {
  const { client, restart } = await stranded();
  const giveUp = new AbortController();
  const asked = Promise.allSettled([client.temporal.withAbortSignal(giveUp.signal, () => client.hasWorker())]);
  await sleep(300);
  giveUp.abort();
  await restart();
  expect(await asked).toMatchObject([{ status: 'rejected', reason: { details: 'Cancelled on client' } }]);
  await client.close();
});
