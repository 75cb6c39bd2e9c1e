import { agent, call, done, tool, useRig } from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
const BATCH = 40;

/** The place in which one late run's call is made, behind a batch whose calls are all queued. */
async function placeOfChat(batch, chat) {
  let isOpen = false;
  const work = tool('work', { concurrency: 1, run: () => until(() => isOpen) });
  const served = agent(({ turn }) => (turn === 1 ? call('work') : done), { tools: [work], unavailableAfter: '5m' });
  const { client } = await rig.start(served, { priority: batch });
  const queued = async (priority) => {
    const run = await client.start('agent', { task: 'Go.', priority });
    await until(async () => (await run.describe()).waitingOn?.some(({ name }) => name === 'work'));
    return run;
  };
  const runs = await Promise.all(Array.from({ length: BATCH }, () => queued(batch)));
  const late = await queued(chat);
  isOpen = true;
  await Promise.all([...runs, late].map((run) => run.result()));
  return work.ran.findIndex(({ runId }) => runId === late.id);
}

test("one tenant's batch does not starve another's chat", async () => {
  expect(await placeOfChat({ fairnessKey: 'north' }, { fairnessKey: 'north' })).toBeGreaterThan(BATCH / 2);
  expect(await placeOfChat({ fairnessKey: 'north' }, { fairnessKey: 'south' })).toBeLessThan(BATCH / 4);
  expect(await placeOfChat({ priorityKey: 5 }, { priorityKey: 1 })).toBeLessThan(BATCH / 4);
});

test('rollovers, follow-ups and forks keep the priority', async () => {
  const priority = { priorityKey: 2, fairnessKey: 'north' };
  const served = agent(({ turn }) => (turn % 2 ? call('work') : done), {
    tools: [tool('work')],
    rollover: { events: 1 },
  });
  const { run, client } = await rig.start(served, { priority });
  await run.result();
  await run.send('More.');
  await run.result();
  const { id } = await run.fork({ turn: 2 });
  expect((await client.temporal.workflow.getHandle(id).describe()).priority).toMatchObject(priority);
  await expect(client.start('agent', { task: 'Go.', priority: { fairnessKey: 'é'.repeat(33) } })).rejects.toThrow(
    '64 bytes',
  );
});
