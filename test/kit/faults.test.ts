import { ToolError } from 'perdure';
import { agent, call, codes, done, historiesOf, quick, tool, useRig } from '../support/runs';

const rig = useRig();

test('fails the attempts that it names, with the error that it is given, also in a tool source', async () => {
  const ping = tool('ping', { retry: quick });
  const pay = tool('pay', { effect: 'once', retry: quick });
  const subject = agent([call('ping'), call('pay'), done], { tools: [{ open: async () => ({ tools: [ping] }) }, pay] });
  const faults = [
    { tool: 'ping', kind: 'fail' },
    { tool: 'ping', kind: 'fail', attempt: 2 },
    { tool: 'pay', kind: 'fail', error: new ToolError('Declined.') },
  ];
  await rig.run(subject, { faults });
  expect([ping.ran.map(({ attempt }) => attempt), pay.ran]).toEqual([[3], []]);
  expect(subject.read()).toMatchObject(['ok', { error: 'EXECUTION_FAILED', last_error: 'Declined.' }]);
});

test('a timeout is a real one', async () => {
  const ping = tool('ping', { retry: { maximumAttempts: 1 } });
  const subject = agent([call('ping'), done], { tools: [ping] });
  await rig.run(subject, { faults: [{ tool: 'ping', kind: 'timeout', noticedAfter: 200 }] });
  expect([codes(subject.read()), ping.ran]).toEqual([['TIMED_OUT'], []]);
});

test.each([
  ['finds it', { reconcile: () => ({ applied: true, result: 'found' }) }, 'found', 1],
  ['is wrong', { reconcile: () => ({ applied: false }), concurrency: 1 }, 'ok', 2],
])('after a crash Temporal hears nothing, and then reconcile %s', async (_, more, read, effects) => {
  const pay = tool('pay', { effect: 'once', settle: 0, retry: quick, ...more });
  let workers = 0;
  const counter = { open: async () => ({ tools: [], close: async () => void workers++ }) };
  const subject = agent([call('pay'), done], { tools: [pay, counter] });
  const { run, client, finish } = await rig.start(subject, {
    faults: [{ tool: 'pay', kind: 'crash', noticedAfter: '1s' }],
  });
  await finish();
  expect([subject.read(), pay.ran.length, workers]).toEqual([[read], effects, 1]);
  const [{ events }] = await historiesOf(client, run.id);
  const endings = events.flatMap(
    (e) => e.activityTaskTimedOutEventAttributes ?? e.activityTaskFailedEventAttributes ?? [],
  );
  expect(endings.map(({ failure }) => failure.message)).toEqual([expect.stringMatching(/heartbeat timeout/i)]);
});

test('a fault that never strikes, or cannot, fails the test', async () => {
  const subject = agent([call('ping'), done], { tools: [tool('ping')] });
  const run = (fault) => rig.run(subject, { faults: [{ tool: 'ping', kind: 'fail', ...fault }] });
  await expect(run({ attempt: 2 })).rejects.toThrow("'fail' never struck attempt 2 of ping");
  await expect(run({ kind: 'explode' })).rejects.toThrow('needs a kind');
  await expect(run({ attempt: 0 })).rejects.toThrow('counted from 1');
});
