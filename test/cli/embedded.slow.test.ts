import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { Client, Connection } from '@temporalio/client';
import { payloadToJSON } from '@temporalio/common/proto-utils';
import { isListening } from '../server/support';
import { add, call, task, useProject } from './support';

const project = useProject({ server: false }).withAgents('agents.mjs');
project.write({
  'perdure.config.mjs': `import { encryption, folderStore } from 'perdure';
    import config from './agents.mjs';
    const keys = { one: '${randomBytes(32).toString('base64')}' };
    export default { ...config, blobs: folderStore('kept'), encryption: encryption({ keyId: 'one', keys }) };`,
});
const blobs = () =>
  readdirSync(project.path('kept'), { recursive: true }).filter((name) => `${name}`.endsWith('.blob'));

test("a folder's runs can be read, decrypted and pruned after the process that did them has gone", async () => {
  const wrong = call('add', { a: 'one', b: 2 });
  await project.json(
    'run',
    '--id',
    'first',
    task(wrong, wrong, add, call('flaky'), call('big'), { text: 'A secret.' }),
  );
  expect(await project.json('list')).toMatchObject([{ id: 'first', agent: 'helper', status: 'completed' }]);

  const dev = project.spawn('dev', '--json');
  const { address, ui } = JSON.parse((await dev.says(/^\{.*\n\}/s))[0]);
  expect((await project.cli('show', 'first')).stdout).toMatch(/Status +completed.*Answer +A secret\..*6 turns/s);
  expect(await project.json('stats')).toMatchObject({
    runs: 1,
    tools: [
      { tool: 'add', calls: 3, invalid: 2, fields: [{ field: 'a', times: 2 }], failures: 0 },
      { tool: 'flaky', calls: 1, retries: 1 },
      { tool: 'big', calls: 1 },
    ],
    rewriteFirst: { tool: 'add', why: expect.stringContaining('2 of its 3 calls wrong, most often in a') },
  });

  // As the UI's page does.
  const connection = await Connection.connect({ address });
  const { events } = await new Client({ connection }).workflow.getHandle('first').fetchHistory();
  await connection.close();
  const payloads = events.at(-1).workflowExecutionCompletedEventAttributes.result.payloads;
  expect(Buffer.from(payloads[0].data).includes('A secret.')).toBe(false);
  const decode = (endpoint, origin) =>
    fetch(`${endpoint}/decode`, {
      method: 'POST',
      headers: { origin },
      body: JSON.stringify({ payloads: payloads.map(payloadToJSON) }),
    });
  const decoded = async (...args: [string, string]) => atob((await (await decode(...args)).json()).payloads[0].data);
  const { Codec } = await (await fetch(`${ui}/api/v1/settings`)).json();
  expect(await decoded(Codec.Endpoint, ui)).toContain('A secret.');
  expect((await decode(Codec.Endpoint, 'http://127.0.0.1:1')).status).toBe(403);

  const codec = project.spawn('codec', '--origin', ui);
  expect(await decoded((await codec.says(/^http\S+(?=\n)/))[0], ui)).toContain('A secret.');
  expect((await codec.kill('SIGTERM')).code).toBe(0);

  expect(await project.json('prune')).toMatchObject({ deleted: 0, kept: 1 });
  expect(await project.json('prune', '--older-than', '0s', '--dry-run')).toMatchObject({ deleted: 1 });
  expect(blobs()).toHaveLength(1);
  await project.json('prune', '--older-than', '0s');
  expect(blobs()).toEqual([]);

  expect((await dev.kill('SIGINT')).code).toBe(0);
  expect(await isListening(address)).toBe(false);
});
