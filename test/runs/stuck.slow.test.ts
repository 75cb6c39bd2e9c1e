import { ModelError, ToolError } from 'perdure';
import { scriptedModel } from 'perdure/testing';
import { agent, call, codes, collect, done, fail, nextApproval, tool, useRig } from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
const overloaded = (retryAfterMs) => ({ error: new ModelError('Overloaded.', { retryable: true, retryAfterMs }) });
const modelOptions = { retry: { maximumAttempts: 1000 } };

test('progress, describe and list say what a run waits on, since when, and why', async () => {
  const startedAt = new Date().toISOString();
  const { run, client } = await rig.start(agent([overloaded(), overloaded(), overloaded(3_600_000)], { modelOptions }));
  const { waitingOn } = await until(async () => {
    const progress = await run.progress();
    return progress.waitingOn[0]?.attempt === 4 && progress;
  });
  expect(waitingOn).toEqual([{ kind: 'model', attempt: 4, lastError: 'Overloaded.', since: expect.any(String) }]);
  expect([startedAt < waitingOn[0].since, waitingOn[0].since < new Date().toISOString()]).toEqual([true, true]);
  const row = await until(async () => (await collect(client.list())).find(({ id }) => id === run.id));
  expect([row.waitingOn, (await run.describe()).waitingOn]).toEqual([waitingOn, waitingOn]);
});

test.each(['idempotent', 'once'])('a %s tool that waits for its next attempt is shown', async (effect) => {
  const busy = tool('busy', { effect, run: () => fail(new ToolError('Busy.', { retryAfter: '1h' })) });
  const { run } = await rig.start(agent([call('busy')], { tools: [busy] }));
  const wait = await until(async () => (await run.progress()).waitingOn.find(({ lastError }) => lastError));
  expect(wait).toMatchObject({ kind: 'tool', name: 'busy', attempt: 2, lastError: 'Busy.' });
});

test('a wait for approval is shown, and a decision that is too large is refused at once', async () => {
  const { run } = await rig.start(agent([call('gate')], { tools: [tool('gate', { needsApproval: true })] }));
  const { id, requestedAt: since } = await nextApproval(run);
  expect((await run.progress()).waitingOn).toEqual([{ kind: 'approval', name: 'gate', since }]);
  expect((await run.describe()).waitingOn).toEqual([{ kind: 'approval', name: 'gate', since }]);
  const large = 'x'.repeat(5e6);
  for (const decide of [() => run.approve(id, { input: { large } }), () => run.deny(id, { reason: large })])
    await expect(decide()).rejects.toMatchObject({
      code: 'DECISION_REFUSED',
      message: expect.stringMatching(/at most \d+ KiB/),
    });
});

test('the time limit ends the wait for a model, with its cause, and a higher one resumes it', async () => {
  const { run, finish } = await rig.start(
    agent([overloaded(3_600_000), done], { modelOptions, limits: { time: '3s' } }),
  );
  expect(await run.result()).toMatchObject({
    status: 'limit_reached',
    limit: 'time',
    reason: expect.stringContaining('Overloaded.'),
  });
  await run.raiseLimits({ time: '1h' });
  expect((await finish()).status).toBe('completed');
});

test('a tool is not retried after the time limit', async () => {
  const busy = tool('busy', { run: () => fail(new ToolError('Busy.', { retryAfter: '2h' })) });
  const made = agent([call('busy'), done], { tools: [busy], limits: { time: '1h' } });
  await rig.run(made);
  expect([codes(made.read()), busy.ran.length]).toEqual([['EXECUTION_FAILED'], 1]);
});

test.each([
  [3_600_000, 'Spare.'],
  [100, 'Done.'],
])('after a Retry-After of %i ms, the answer is %s', async (ms, text) => {
  const fallbackModels = [scriptedModel(() => ({ text: 'Spare.' }), { id: 'spare' })];
  const { run } = await rig.start(agent([overloaded(ms), done], { modelOptions, fallbackModels }));
  expect((await run.result()).text).toBe(text);
});

test("unschedule leaves another program's schedule alone", async () => {
  const { client } = await rig.start(agent([done]));
  const action = { type: 'startWorkflow', workflowType: 'billing', taskQueue: 'other' };
  const handle = await client.temporal.schedule.create({ scheduleId: 'theirs', spec: {}, action });
  await expect(client.unschedule('theirs')).rejects.toThrow(/starts no Perdure runs/);
  expect((await handle.describe()).scheduleId).toBe('theirs');
});
