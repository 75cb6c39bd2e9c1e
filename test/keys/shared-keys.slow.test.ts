import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { agentTool, folderStore, ToolError } from 'perdure';
import { pruneBlobs } from 'perdure/worker';
import { agent, call, codes, collect, done, fail, hang, nextApproval, tool, useRig } from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
let scopes = 0;

const pay = (more = {}) =>
  tool('pay', { effect: 'once', settle: 0, key: () => 'order', keyScope: ({ context }) => context.tenant, ...more });
/** Each message is the arguments of one call to pay. */
const script = ({ messages }) =>
  messages.at(-1).role === 'user' && !messages.at(-1).note ? call('pay', JSON.parse(messages.at(-1).text)) : done;
const outcomesOf = async (run) => {
  await run.result();
  return (await run.transcript()).filter(({ role }) => role === 'tool').map(({ error, result }) => error ?? result);
};

async function stage(tools, definition = {}, options = {}) {
  const tenant = `tenant-${++scopes}`;
  const started = await rig.start(agent(script, { tools, ...definition }), {
    task: '{}',
    context: { tenant, n: 0 },
    ...options,
  });
  const another = (input = {}, context = {}) =>
    started.client.start('agent', { task: JSON.stringify(input), context: { tenant, ...context } });
  const terminate = (run) => started.client.temporal.workflow.getHandle(run.id).terminate();
  return { ...started, another, terminate };
}

test('of many runs at once one acts, and the others get its result or hear of it', async () => {
  const once = pay({ run: (_, { runId }) => sleep(1000, runId) });
  const { run, another } = await stage([once]);
  const runs = [run, ...(await Promise.all([1, 2, 3, 4, 5].map(() => another())))];
  const outcomes = await Promise.all(runs.map(outcomesOf));
  expect(once.ran).toHaveLength(1);
  expect(outcomes).toEqual(runs.map(() => [once.ran[0].runId]));
  expect(await outcomesOf(await another({ n: 2 }))).toMatchObject([
    { error: 'REPEATED_CALL', first_call: { arguments: {}, result: once.ran[0].runId } },
  ]);
  await outcomesOf(await another({}, { tenant: 'elsewhere' }));
  expect(once.ran).toHaveLength(2);
});

test('a call that failed in a known way frees its key, and so does its lifetime', async () => {
  const once = pay({ keyLifetime: '1s', run: () => (once.ran.length === 1 ? fail(new ToolError('No.')) : 'paid') });
  const { run, another, client } = await stage([once]);
  expect(codes(await outcomesOf(run))).toEqual(['EXECUTION_FAILED']);
  expect(await outcomesOf(await another())).toEqual(['paid']);
  const query = "WorkflowType = 'perdureKey' AND ExecutionStatus = 'Completed'";
  await until(async () => (await client.temporal.workflow.count(query)).count >= 2);
  await outcomesOf(await another());
  expect(once.ran).toHaveLength(3);
});

test.each(['cancel', 'terminate'])(
  "after a %s in mid-call, the next run reconciles with the holder's key and context",
  async (how) => {
    const asked = [];
    const reconcile = (_, context) => asked.push(context) && { applied: true, result: 'found' };
    const once = pay({ run: hang, reconcile });
    const { run, another, terminate } = await stage([once]);
    await until(() => once.ran.length);
    const waiter = await another({}, { n: 1 });
    await until(async () =>
      (await waiter.describe()).waitingOn.some(({ kind, lastError }) => kind === 'key' && lastError?.includes(run.id)),
    );
    await (how === 'cancel' ? run.cancel() : terminate(run));
    expect(await outcomesOf(waiter)).toEqual(['found']);
    expect(await outcomesOf(await another())).toEqual(['found']);
    expect(asked).toMatchObject([{ idempotencyKey: once.ran[0].idempotencyKey, context: { n: 0 } }]);
    expect([once.ran.length, await run.unknownOutcomes()]).toEqual([1, []]);
  },
);

test('a holder that is terminated before its call starts leaves the key free', async () => {
  const once = pay({
    key: ({ n = 0 }) => n,
    concurrency: 1,
    run: ({ n }, { signal }) => n ?? sleep(60_000, 0, { signal }),
  });
  const { run, another, terminate } = await stage([once]);
  await until(() => once.ran.length);
  const queued = await another({ n: 1 });
  await until(async () => (await queued.describe()).waitingOn.some(({ kind }) => kind === 'tool'));
  await terminate(queued);
  await run.cancel();
  expect(await outcomesOf(await another({ n: 1 }))).toEqual([1]);
});

test('nobody is asked to approve what another run has done, and a wait for approval blocks no one', async () => {
  const once = pay({ needsApproval: true });
  const { run, another } = await stage([once]);
  const first = await nextApproval(run);
  const second = await another();
  await second.approve((await nextApproval(second)).id);
  expect(await outcomesOf(second)).toEqual(['ok']);
  expect(await outcomesOf(await another())).toEqual(['ok']);
  await run.approve(first.id);
  expect([await outcomesOf(run), once.ran.length]).toEqual([['ok'], 1]);
});

test('a person settles an unknown outcome from a run that it blocked, for every run', async () => {
  const once = pay({ run: () => fail('Lost.') });
  const { run, another } = await stage([once]);
  await run.result();
  const blocked = await another();
  expect(codes(await outcomesOf(blocked))).toEqual(['OUTCOME_UNKNOWN']);
  const id = once.ran[0].idempotencyKey;
  expect(await blocked.unknownOutcomes()).toEqual([{ id, run: run.id, tool: 'pay', input: {} }]);
  await blocked.reconcile(id, { applied: true, result: { paid: 1 }, by: 'finance' });
  expect(await outcomesOf(await another())).toEqual([{ paid: 1 }]);
  expect(await run.unknownOutcomes()).toEqual([]);
  await expect(run.reconcile(id, { applied: false })).rejects.toMatchObject({ code: 'RECONCILE_REFUSED' });
  await run.send('{}');
  expect([(await outcomesOf(run)).at(-1), once.ran.length]).toEqual([{ paid: 1 }, 1]);
});

test('only the run that acted undoes the action, which frees the key', async () => {
  const undone = [];
  const once = pay({ compensate: (_, __, { runId }) => undone.push(runId) });
  const tools = [once, tool('gate', { needsApproval: true })];
  const model = ({ turn }) => call(turn === 1 ? 'pay' : 'gate');
  const options = { context: { tenant: 'undoing' }, task: 'Go.' };
  const { run, client } = await rig.start(agent(model, { tools, compensate: true }), options);
  await nextApproval(run);
  for (const each of [await client.start('agent', options), run]) {
    await nextApproval(each);
    await each.cancel();
    await each.result();
  }
  expect([undone, once.ran.length]).toEqual([[run.id], 1]);
  await nextApproval(await client.start('agent', options));
  expect(once.ran).toHaveLength(2);
});

test('agents share keys only within a group, and sub-agents take part', async () => {
  for (const [keyGroup, times] of [
    [undefined, 2],
    ['billing', 1],
  ]) {
    const once = pay({ keyGroup });
    const clerk = agent(script, { name: 'clerk', tools: [once] });
    const boss = agent([call('clerk', { task: '{}' }), done], { name: 'boss', tools: [agentTool(clerk)] });
    const { run, client } = await stage([once], {}, { worker: { agents: [boss] } });
    await run.result();
    await (await client.start('boss', { task: 'Go.', context: once.ran[0].context })).result();
    expect(once.ran).toHaveLength(times);
    await rig.reset();
  }
  expect(rig.log.filter(({ message }) => message.includes('keyGroup'))).toHaveLength(1);
});

test('a large result outlives the run that made it, and no id shows the key', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'perdure-keys-'));
  const blobs = folderStore(folder);
  const { run, another, client } = await stage([pay({ run: () => 'x'.repeat(200_000) })], {}, { worker: { blobs } });
  const [{ result_id }] = await outcomesOf(run);
  await until(async () => !(await collect(client.list({ since: new Date() }))).some(({ id }) => id === run.id));
  expect(await pruneBlobs({ client, blobs, olderThan: 0 })).toMatchObject({ deleted: 0, kept: 1 });
  expect(await outcomesOf(await another())).toMatchObject([{ result_id }]);
  for (const { workflowId } of await collect(client.temporal.workflow.list({ query: "WorkflowType = 'perdureKey'" })))
    expect(workflowId).toMatch(/^perdure-key\/[\w-]{22}$/);
  rmSync(folder, { recursive: true });
});

test.each([
  [{ effect: 'read', key: undefined, settle: undefined }, /keyScope is used only by run-once tools/],
  [{ key: undefined }, /needs a key/],
  [{ keyScope: undefined, keyLifetime: '1d' }, /Add keyScope/],
])('a tool with %j is refused', (more, message) => expect(() => pay(more)).toThrow(message));

test('a scope that is missing refuses the call, and puts no two tenants together', async () => {
  const once = pay();
  const { run } = await stage([once], {}, { context: {} });
  expect(await outcomesOf(run)).toMatchObject([{ last_error: expect.stringContaining('keyScope function failed') }]);
  expect(once.ran).toEqual([]);
});
