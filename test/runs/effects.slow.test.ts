import { randomUUID } from 'node:crypto';
import { ToolError } from 'perdure';
import { scriptedModel } from 'perdure/testing';
import { z } from 'zod';
import { agent, call, calls, codes, done, fail, hang, quick, tool, useRig } from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
const input = z.object({ order: z.string(), cents: z.int().default(100) });
const refundTool = (more = {}) =>
  tool('refund', {
    input,
    effect: 'once',
    key: ({ order }) => order,
    retry: quick,
    settle: 0,
    run: ({ order }) => `r-${order}`,
    ...more,
  });
const refund = (order, more = {}) => call('refund', { order, ...more });

test('a key holds within a turn, across rollovers and in a follow-up', async () => {
  const once = refundTool();
  const script = [
    calls(refund('A'), refund('A', { cents: '100' })),
    refund('B'),
    refund('A', { cents: 5 }),
    done,
    refund('A'),
    done,
  ];
  const subject = agent(script, { tools: [once], rollover: { events: 1 } });
  const { run, finish } = await rig.start(subject);
  await run.result();
  await run.send('Once more.');
  await finish();
  expect(once.ran.map(({ args }) => args.order)).toEqual(['A', 'B']);
  const repeated = { error: 'REPEATED_CALL', first_call: { arguments: { order: 'A' }, result: 'r-A' } };
  expect(subject.read()).toMatchObject(['r-A', 'r-A', 'r-B', repeated, 'r-A']);
});

test('an unknown outcome is never retried or masked, and blocks its key or its exact arguments', async () => {
  const keyed = refundTool({ run: () => fail('socket hang up'), fallback: 'spare' });
  const bare = tool('charge', { effect: 'once', timeout: 200, run: ({ n }) => (n === 1 ? hang() : 'charged') });
  const charge = (n) => call('charge', { n });
  // Its parsed arguments differ each time, as they may after a deploy.
  const stamped = tool('stamped', {
    effect: 'once',
    input: z.object({ at: z.string().default(randomUUID) }),
    run: () => fail('lost'),
  });
  const script = [
    calls(call('stamped'), call('stamped'), refund('A'), charge(1), charge(1)),
    calls(call('stamped'), refund('A', { cents: 1 }), charge(2)),
    charge(2),
    done,
  ];
  const subject = agent(script, { tools: [keyed, bare, stamped], rollover: { events: 1 } });
  await rig.run(subject);
  expect(codes(subject.read())).toEqual([...Array(7).fill('OUTCOME_UNKNOWN'), 'ok', 'ok']);
  expect(subject.read()[2]).toMatchObject({ effect: 'unknown', last_error: 'socket hang up' });
  expect(stamped.ran).toHaveLength(1);
  expect([keyed.ran.length, bare.ran.map(({ args }) => args.n)]).toEqual([1, [1, 2, 2]]);
});

test('a known failure is retried when it says so, and frees the key', async () => {
  const errors = [new ToolError('busy', { retryable: true }), new ToolError('declined')];
  const once = refundTool({ run: () => (errors.length ? fail(errors.shift()) : 'paid') });
  const subject = agent([refund('A'), refund('A', { cents: 5 }), done], { tools: [once] });
  await rig.run(subject);
  expect(subject.read()).toMatchObject([{ error: 'EXECUTION_FAILED', effect: 'none', attempts: 2 }, 'paid']);
  expect(once.ran.map(({ attempt }) => attempt)).toEqual([1, 2, 1]);
});

test('reconcile decides whether the tool runs again, and only a plain answer counts', async () => {
  const answers = { applied: { applied: true, result: 'found' }, lost: { applied: false }, vague: {} };
  const abortedFirst = [];
  const once = refundTool({
    timeout: 300,
    settle: 200,
    run: ({ order }, { attempt }) => (order === 'lost' && attempt > 1 ? 'second try' : hang()),
    reconcile({ order }, { idempotencyKey }) {
      abortedFirst.push(once.ran.find((each) => each.idempotencyKey === idempotencyKey).signal.aborted);
      return answers[order];
    },
  });
  const subject = agent([calls(refund('applied'), refund('lost'), refund('vague')), done], { tools: [once] });
  await rig.run(subject);
  expect(subject.read()).toMatchObject(['found', 'second try', { error: 'OUTCOME_UNKNOWN' }]);
  expect(once.ran.map(({ args }) => args.order).sort()).toEqual(['applied', 'lost', 'lost', 'vague']);
  expect(new Set(abortedFirst)).toEqual(new Set([true]));
});

test('a result that breaks its contract still holds the key, and a missing key runs nothing', async () => {
  const once = refundTool({ output: z.int(), key: ({ order }) => (order === 'none' ? undefined : order) });
  const subject = agent([refund('A'), refund('A'), refund('none'), done], { tools: [once] });
  await rig.run(subject);
  expect(codes(subject.read())).toEqual(['OUTPUT_SCHEMA_VIOLATION', 'OUTPUT_SCHEMA_VIOLATION', 'EXECUTION_FAILED']);
  expect(once.ran).toHaveLength(1);
});

test.each([
  ['cancelled', ({ run }) => run.cancel()],
  ['terminated', ({ run, client }) => client.temporal.workflow.getHandle(run.id).terminate()],
])('a call in flight when the run is %s is reconciled when the model asks again', async (_, stop) => {
  const once = refundTool({ run: hang, reconcile: () => ({ applied: true, result: 'it landed' }) });
  const subject = agent([refund('A'), refund('A'), done], { tools: [once] });
  const started = await rig.start(subject);
  await until(() => once.ran.length);
  await stop(started);
  expect((await started.run.result()).status).toBe('cancelled');
  await started.run.send('Go on.');
  await started.finish();
  expect(subject.read()).toMatchObject([{ error: 'CANCELLED', effect: 'unknown' }, 'it landed']);
  expect(once.ran).toHaveLength(1);
});

test('a late reconcile is told which attempt went silent, so that it can fence that one', async () => {
  const asked = [];
  const once = refundTool({
    settle: 0,
    retry: { initialInterval: 10, maximumAttempts: 3 },
    run: (_, { attempt }) => fail(attempt === 1 ? new ToolError('Busy.', { retryable: true }) : 'The line dropped.'),
    reconcile(_, { attempt }) {
      if (subject.model.requests.length === 1) fail(new ToolError('The ledger is down.'));
      asked.push(attempt);
      return { applied: true, result: 'it landed' };
    },
  });
  const subject = agent([refund('A'), refund('A'), done], { tools: [once] });
  await rig.run(subject);
  expect(subject.read()).toMatchObject([{ error: 'OUTCOME_UNKNOWN', attempts: 2 }, 'it landed']);
  expect(asked).toEqual([2]);
});

test('an attempt that a stopping worker cuts off is reconciled under its own number', async () => {
  const asked = [];
  const once = refundTool({
    run: (_, { attempt }) => [() => fail(new ToolError('Busy.', { retryable: true })), hang, () => 'ok'][attempt - 1](),
    reconcile: (_, { attempt }) => asked.push(attempt) && { applied: false },
  });
  const subject = agent([refund('A'), done], { tools: [once] });
  const { deploy, finish } = await rig.start(subject);
  await until(() => once.ran.length === 2);
  await deploy(subject);
  await finish();
  expect([asked, once.ran.map(({ attempt }) => attempt)]).toEqual([[2], [1, 2, 3]]);
});

test('an unknown outcome blocks the same words, however they are repaired', async () => {
  const charge = tool('charge', { effect: 'once', run: () => fail('lost') });
  const repairWith = scriptedModel([{ text: '{"n":1}' }, { text: '{"n":2}' }]);
  const broken = call('charge', { n: 'a few' });
  const subject = agent([broken, broken, done], { tools: [charge], onInvalidCall: { repairWith } });
  await rig.run(subject);
  expect(codes(subject.read())).toEqual(['OUTCOME_UNKNOWN', 'OUTCOME_UNKNOWN']);
  expect(charge.ran).toHaveLength(1);
});

describe('compensation', () => {
  const undoing = (log) => [
    refundTool({
      compensate: ({ order }, result) => (order === 'stuck' ? fail(new ToolError('bank says no')) : log.push(result)),
    }),
    tool('hold', { run: () => ({ big: 'x'.repeat(5000) }), compensate: (_, { big }) => log.push(big.length) }),
    tool('mail', { effect: 'once' }),
    tool('slow', { effect: 'read', run: hang }),
    tool('shaky', { retry: quick, run: () => fail('lost'), fallback: 'spare', compensate: () => log.push('shaky') }),
  ];

  test('a failed run undoes its calls in reverse, lists the rest, and frees the keys', async () => {
    const log = [];
    const tools = undoing(log);
    const script = [
      refund('A'),
      call('hold'),
      refund('stuck'),
      calls(call('shaky'), call('mail')),
      refund('B'),
      call('nope'),
      refund('A'),
      done,
      done,
    ];
    const subject = agent(script, {
      tools,
      compensate: true,
      onInvalidCall: 'fail',
      inlineBytes: 1000,
      rollover: { events: 20 },
    });
    const { run, finish } = await rig.start(subject);
    expect((await run.result()).compensation).toMatchObject({
      undone: [{ input: { order: 'B' } }, { tool: 'hold' }, { input: { order: 'A' } }],
      notUndone: expect.arrayContaining([
        expect.objectContaining({ tool: 'mail' }),
        expect.objectContaining({ tool: 'shaky', reason: expect.stringContaining('unknown') }),
        expect.objectContaining({ tool: 'refund', reason: expect.stringContaining('bank says no') }),
      ]),
    });
    expect(log).toEqual(['r-B', 5000, 'r-A']);

    await run.send('Start over.');
    await run.result();
    expect(tools[0].ran.filter(({ args }) => args.order === 'A')).toHaveLength(2);
    expect(JSON.stringify(subject.model.requests.at(-1).messages)).toContain('undone');

    // A fork from before the failure reads that the first refund was made, so it is told the rest too.
    await (await run.fork({ turn: 1 })).result();
    await finish();
    expect(subject.model.requests.at(-1).messages.slice(2)).toMatchObject([
      { result: 'r-A' },
      { text: expect.stringMatching(/undone.*may have made them again/) },
    ]);
  });

  test('compensate is never given a preview in place of the result', async () => {
    const log = [];
    const definition = { tools: undoing(log), compensate: true, onInvalidCall: 'fail', inlineBytes: 1000 };
    const blobs = { put: () => fail('The disk is full.'), get: async () => undefined };
    const { compensation } = await rig.run(agent([call('hold'), call('nope')], definition), { worker: { blobs } });
    expect(compensation).toMatchObject({ undone: [], notUndone: [{ reason: 'Its result could not be kept whole.' }] });
  });

  test.each([
    [true, ['r-B']],
    [false, []],
  ])(
    'with compensate: %s, a cancelled follow-up undoes %j, and never what was completed',
    async (compensate, undone) => {
      const log = [];
      const tools = undoing(log);
      const { run, finish } = await rig.start(
        agent([refund('A'), done, refund('B'), call('slow')], { tools, compensate }),
      );
      await run.result();
      await run.send('More.');
      await until(() => tools[3].ran.length);
      await run.cancel();
      expect((await finish()).status).toBe('cancelled');
      expect(log).toEqual(undone);
    },
  );
});
