import { agentTool } from 'perdure';
import { agent, call, calls, codes, collect, done, fail, hang, nextApproval, tool, useRig } from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
const losesFirst = () => {
  const pay = tool('pay', { effect: 'once', key: () => 'k', run: () => (pay.ran.length > 1 ? 'paid' : fail('Lost.')) });
  return pay;
};

test.each([
  [{ applied: false }, 'paid', 2, /did not take effect/],
  [{ applied: true, result: 'by hand' }, 'by hand', 1, /took effect.*by hand/],
])('%j settles the key of an ended run, which stays ended', async (finding, result, times, note) => {
  const pay = losesFirst();
  const made = agent([call('pay', { n: 1 }), done, call('pay', { n: 1 }), done], { tools: [pay] });
  const { run, finish } = await rig.start(made);
  const ended = await run.result();
  const id = pay.ran[0].idempotencyKey;
  expect(await run.unknownOutcomes()).toEqual([{ id, run: run.id, tool: 'pay', input: { n: 1 } }]);
  await run.reconcile(id, { ...finding, by: 'finance' });
  expect([await run.unknownOutcomes(), await run.result(), made.model.requests.length]).toEqual([[], ended, 2]);
  expect(await collect(run.events())).toContainEqual(
    expect.objectContaining({ type: 'reconciliation', id, tool: 'pay', applied: finding.applied, by: 'finance' }),
  );
  await run.send('Again.');
  await finish();
  expect([made.read().at(-1), pay.ran.length]).toEqual([result, times]);
  expect(made.model.requests[2].messages.at(-2).text).toMatch(note);
});

test("an open run lists a sub-agent's unknown outcome but no call in flight, and takes a word while it waits", async () => {
  const [pay, slow] = [losesFirst(), tool('slow', { effect: 'once', run: hang })];
  const helper = agent([call('pay'), done], { name: 'helper', tools: [pay] });
  const { run } = await rig.start(
    agent([calls(call('helper', { task: 'Pay.' }), call('slow'))], { tools: [agentTool(helper), slow] }),
  );
  const [unknown, ...more] = await until(
    async () => slow.ran.length && helper.model.requests[1] && run.unknownOutcomes(),
  );
  expect([unknown.run, more]).toEqual([`${run.id}/1.1`, []]);
  await expect(run.reconcile(slow.ran[0].idempotencyKey, { applied: false })).rejects.toThrow(/no unknown outcome/);
  await expect(run.reconcile(unknown.id, { applied: 'no' })).rejects.toThrow(/applied: false/);
  await expect(run.reconcile(unknown.id, { applied: true, result: 'x'.repeat(3e6) })).rejects.toThrow(/over the limit/);
  await run.reconcile(unknown.id, { applied: false });
  expect(await run.unknownOutcomes()).toEqual([]);
  expect((await collect(run.events({ follow: false }))).at(-1).type).toBe('reconciliation');
});

test('a terminated run lists no approvals, and tells a call that started from one that did not', async () => {
  const tools = [
    tool('slow', { effect: 'once', run: hang }),
    tool('gate', { effect: 'once', key: () => 'k', needsApproval: true }),
    tool('keyless', { effect: 'once' }),
  ];
  const made = agent([calls(call('slow'), call('gate'), call('keyless')), done], { tools });
  const { run, client, finish } = await rig.start(made);
  await Promise.all([nextApproval(run), until(() => tools[0].ran.length)]);
  await until(async () => (await run.progress()).usage.toolCalls);
  await client.temporal.workflow.getHandle(run.id).terminate();
  expect([await run.approvals(), (await run.progress()).status]).toEqual([[], 'cancelled']);
  const [unknown, ...more] = await run.unknownOutcomes();
  expect([unknown.tool, more]).toEqual(['slow', []]);
  await run.reconcile(unknown.id, { applied: true });
  expect([(await run.result()).status, made.model.requests.length]).toEqual(['cancelled', 1]);
  await run.send('Go on.');
  await finish();
  expect([codes(made.read()), made.read().map(({ effect }) => effect)]).toEqual([
    Array(3).fill('CANCELLED'),
    ['unknown', 'none', 'unknown'],
  ]);
});
