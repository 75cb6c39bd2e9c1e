import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { agentTool, folderStore } from 'perdure';
import { createClient } from 'perdure/client';
import { agent, call, calls, collect, done, nextApproval, noise, tool, useRig } from '../support/runs';
import { until } from '../support/until';

jest.setTimeout(300_000);
const rig = useRig();
const dir = mkdtempSync(join(tmpdir(), 'perdure-delete-'));
afterAll(() => rmSync(dir, { recursive: true }));

test("a run's executions, sub-agents, forks and blobs go, another's stay, and a shared key still blocks", async () => {
  const blobs = folderStore(dir);
  const large = tool('large', { run: (_, { runId }) => noise(runId, 200_000) });
  const refund = tool('refund', {
    effect: 'once',
    key: () => 'order',
    keyScope: () => 'all',
    run: () => noise(0, 200_000),
  });
  const helper = agent(({ turn }) => (turn === 1 ? call('large') : done), { name: 'helper', tools: [large] });
  const work = calls(call('helper', { task: 'Go.' }), call('large'), call('refund'));
  const script = ({ turn, messages }) => (turn === 1 ? work : messages.at(-1).text === 'Wait.' ? call('gate') : done);
  const tools = [agentTool(helper), large, refund, tool('gate', { needsApproval: true })];
  const started = await rig.start(agent(script, { tools, rollover: { events: 1 } }), { id: "it's", worker: { blobs } });
  await started.finish();
  const { taskQueue } = await started.run.describe();
  const client = await createClient({ address: rig.address, namespace: 'default', tls: false, taskQueue });
  const run = client.get("it's");
  await (await run.fork({ id: 'fork', turn: 2 })).result();
  await run.send(['Wait.', { data: Buffer.from(`%PDF-${noise(2, 400_000)}`) }]);
  await nextApproval(run);

  await expect(run.delete()).rejects.toMatchObject({ code: 'DELETE_REFUSED' });
  await expect(client.get("it's/1.1").delete()).rejects.toThrow('is a sub-agent');
  expect(await collect(blobs.list(''))).toHaveLength(4);
  const { runs, blobsPending } = await run.delete({ cancel: true, forks: true });
  expect([runs.sort(), blobsPending]).toEqual([['fork', "it's", "it's/1.1"], false]);
  expect(await collect(blobs.list(''))).toHaveLength(1);
  await run.delete();

  await (await client.start('agent', { id: "it's/other", task: 'Go.' })).result();
  expect(refund.ran).toHaveLength(1);
  const left = async () => [
    ...new Set((await collect(client.temporal.workflow.list())).map(({ workflowId }) => workflowId.split('key/')[0])),
  ];
  await until(async () => (await left()).sort().join() === "it's/other,it's/other/1.1,perdure-");
  expect((await run.delete()).runs).toEqual([]);
  expect(await collect(blobs.list(''))).toHaveLength(3);
  await client.close();
});
