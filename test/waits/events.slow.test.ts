import { callTool, waitFor } from 'perdure';
import { z } from 'zod';
import { agent, call, calls, codes, done, eventsOf, fail, nextApproval, nextWait, tool, useRig } from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
const job = (more = {}, options = {}) =>
  tool('job', {
    effect: 'once',
    settle: 0,
    output: z.object({ rows: z.int() }),
    run: ({ n = 0 }) => waitFor(`job-${n}`, options),
    ...more,
  });
const gate = () => tool('gate', { needsApproval: true });

test('a delivery that does not fit is refused, the first that fits is the result, and a second changes nothing', async () => {
  const worker = agent([call('job'), call('gate'), done], { tools: [job(), gate()] });
  const { run, finish, calls: ran } = await rig.start(worker);
  expect(await nextWait(run)).toMatchObject({ kind: 'event', name: 'job-0', tool: 'job', run: run.id });
  await expect(run.deliver('job-0', { rows: 'many' })).rejects.toMatchObject({
    code: 'DELIVERY_REFUSED',
    message: expect.stringMatching(/rows: /),
  });
  await expect(run.answer((await nextWait(run)).id, 'yes')).rejects.toThrow('no question');
  expect(await run.deliver('job-0', { rows: 12 })).toBe('delivered');
  expect(await run.deliver('job-0', { rows: 13 })).toBe('repeated');
  await run.approve((await nextApproval(run)).id);
  await finish();
  expect([worker.read()[0], ran.map(({ tool }) => tool)]).toEqual([{ rows: 12 }, ['job', 'gate']]);
  await expect(run.deliver('job-1', {})).rejects.toMatchObject({
    code: 'DELIVERY_REFUSED',
    message: expect.stringContaining('has ended'),
  });
});

test('early deliveries outlast rollovers, and the first that fits is taken', async () => {
  const script = [call('gate'), call('other'), call('job'), done];
  const worker = agent(script, { tools: [job(), gate(), tool('other')], rollover: { events: 1 } });
  const { run, finish } = await rig.start(worker);
  const statuses = [];
  for (const rows of ['many', 1, 1, 2]) statuses.push(await run.deliver('job-0', { rows }));
  expect(statuses).toEqual(['held', 'repeated', 'repeated', 'repeated']);
  await run.approve((await nextApproval(run)).id);
  await finish();
  expect(worker.read()[2]).toEqual({ rows: 1 });
  expect(await eventsOf(run, 'misfit')).toMatchObject([{ name: 'job-0', reason: expect.stringContaining('rows') }]);
});

test('deliveries that nobody waits for have a limit', async () => {
  const { run } = await rig.start(agent([call('gate')], { tools: [gate()] }));
  const value = 'x'.repeat(500_000);
  for (let n = 0; n < 8; n++) await run.deliver(`stray-${n}`, value);
  await expect(run.deliver('stray', value)).rejects.toThrow('4 MiB');
  await expect(run.deliver('large', value + value)).rejects.toThrow('at most 512 KiB');
});

test('a call that waits holds no slot', async () => {
  const worker = agent([calls(...[1, 2, 3].map((n) => call('job', { n }))), done], {
    tools: [job()],
    parallelCalls: 1,
  });
  const { run, finish } = await rig.start(worker);
  await until(async () => (await run.waits()).length === 3);
  for (const rows of [3, 2, 1]) await run.deliver(`job-${rows}`, { rows });
  await finish();
  expect(worker.read()).toEqual([{ rows: 1 }, { rows: 2 }, { rows: 3 }]);
});

test.each([
  [
    'an idempotent call times out',
    { effect: 'idempotent', settle: undefined },
    { error: 'TIMED_OUT', effect: 'unknown' },
  ],
  ['a once call is unknown', {}, { error: 'OUTCOME_UNKNOWN' }],
  ['reconcile may find the result', { reconcile: () => ({ applied: true, result: { rows: 5 } }) }, { rows: 5 }],
  ['or that nothing happened', { reconcile: () => ({ applied: false }) }, { error: 'TIMED_OUT', effect: 'none' }],
])('when its wait expires, %s', async (_, more, outcome) => {
  const worker = agent([call('job'), done], { tools: [job(more, { timeout: 200 })] });
  expect((await rig.run(worker)).calls).toHaveLength(1);
  expect(worker.read()).toMatchObject([outcome]);
});

test('reconcile can take up the wait of an attempt that went silent', async () => {
  const lost = job({ run: () => fail('Lost.'), reconcile: () => ({ applied: true, result: waitFor('job-0') }) });
  const worker = agent([call('job'), done], { tools: [lost] });
  await rig.run(worker, { waits: [{ deliver: { rows: 7 } }] });
  expect([worker.read(), lost.ran.length]).toEqual([[{ rows: 7 }], 1]);
});

test('a cancel ends the wait, and leaves the key blocked', async () => {
  const worker = agent([call('job'), call('job'), done], { tools: [job()] });
  const { run, finish, calls: ran } = await rig.start(worker);
  await nextWait(run);
  await run.cancel();
  expect([(await run.result()).status, await run.waits()]).toEqual(['cancelled', []]);
  await run.send('Go on.');
  await finish();
  expect([codes(worker.read()), ran.length]).toEqual([['CANCELLED', 'OUTCOME_UNKNOWN'], 1]);
});

test('watchers see the progress of a tool', async () => {
  let seen = false;
  const run = async (_, { progress }) => {
    progress('3 of 7');
    return until(() => seen);
  };
  const started = await rig.start(agent([call('work'), done], { tools: [tool('work', { run })] }));
  const reports = [];
  for await (const event of started.run.events()) if (event.type === 'progress') seen = reports.push(event) > 0;
  expect(reports).toMatchObject([{ tool: 'work', text: '3 of 7' }]);
});

test('callTool says what a call would wait for', async () => {
  expect(JSON.parse((await callTool(job(), {})).text)).toEqual({ would_wait_for: { kind: 'event', name: 'job-0' } });
});
