import { setTimeout as sleep } from 'node:timers/promises';
import { ToolError } from 'perdure';
import { z } from 'zod';
import {
  agent,
  call,
  calls,
  codes,
  done,
  fail,
  hang,
  historiesOf,
  quick,
  scheduled,
  tool,
  useRig,
} from '../support/runs';

const rig = useRig();

test('every kind of failure becomes one structured outcome, in call order', async () => {
  const cyclic: Record<string, unknown> = {};
  cyclic.self = cyclic;
  const tools = [
    tool('down', { retry: quick, run: () => fail('inventory is down') }),
    tool('absent', { run: () => fail(new ToolError('no order 42', { details: { tried: 42 } })) }),
    tool('slow', { timeout: 300, retry: { maximumAttempts: 1 }, run: hang }),
    tool('liar', { output: z.object({ total: z.int() }), run: () => ({ total: 'many' }) }),
    tool('odd', { retry: { maximumAttempts: 1 }, effect: 'read', run: () => fail(Object.create(null)) }),
    tool('wordy', { retry: { maximumAttempts: 1 }, run: () => fail('x'.repeat(5_000_000)) }),
    tool('cyclic', { run: () => cyclic }),
    tool('parser', { input: z.object({ text: z.string().transform((text) => JSON.parse(text)) }) }),
  ];
  const turn = calls(...tools.slice(0, -1).map(({ name }) => call(name)), call('parser', { text: '{' }), call('dawn'));
  const subject = agent([turn, done], { tools });
  expect(await rig.run(subject)).toMatchObject({
    status: 'completed',
    text: 'Done.',
    turns: 2,
    usage: { toolCalls: 7 },
  });

  const [down, absent, slow, liar, odd, wordy, fine, parser, unknown] = subject.read();
  expect(down).toMatchObject({
    error: 'EXECUTION_FAILED',
    attempts: 3,
    last_error: 'inventory is down',
    effect: 'unknown',
  });
  expect(absent).toMatchObject({ error: 'EXECUTION_FAILED', attempts: 1, effect: 'none', details: { tried: 42 } });
  expect(slow).toMatchObject({ error: 'TIMED_OUT', effect: 'unknown' });
  expect(liar).toMatchObject({ error: 'OUTPUT_SCHEMA_VIOLATION', effect: 'applied' });
  expect(odd).toMatchObject({ error: 'EXECUTION_FAILED', effect: 'none' });
  expect(wordy.last_error).toHaveLength(2000);
  expect(fine).toEqual({ self: '[circular reference]' });
  expect(parser).toMatchObject({ error: 'VALIDATION_FAILED', schema_hint: { type: 'object' } });
  expect(unknown.available_tools[0]).toBe('down');
  expect(tools.map(({ ran }) => ran.length)).toEqual([3, 1, 1, 1, 1, 1, 1, 0]);
  expect(tools[2].ran[0].signal.aborted).toBe(true);
});

test('Temporal carries out the policy, with one idempotency key a call even when the model repeats an id', async () => {
  const flaky = tool('flaky', {
    version: 4,
    timeout: '7s',
    retry: { ...quick, maximumAttempts: 5 },
    run: (_, { attempt }) => (attempt < 2 ? fail('reset') : 'fine'),
  });
  const same = (n) => ({ calls: [{ name: 'flaky', id: 'same', input: { n } }] });
  const subject = agent([same(1), same(2), done], { tools: [flaky] });
  const { finish, client, run } = await rig.start(subject);
  await finish();

  const keys = flaky.ran.map(({ idempotencyKey }) => idempotencyKey);
  expect(keys).toEqual([keys[0], keys[0], keys[2], keys[2]]);
  expect(keys[0]).not.toBe(keys[2]);
  expect(new Set(subject.model.requests[2].messages.flatMap((message) => message.call ?? [])).size).toBe(2);
  const activity = scheduled(await historiesOf(client, run.id)).find(
    ({ activityType }) => activityType.name === 'tool:flaky@4',
  );
  expect([Number(activity.startToCloseTimeout.seconds), activity.retryPolicy.maximumAttempts]).toEqual([7, 5]);
});

test('a Retry-After is waited for in full', async () => {
  const times = [];
  const busy = tool('busy', {
    retry: { ...quick, jitter: 1 },
    run: () => (times.push(Date.now()) > 1 ? 'ok' : fail(new ToolError('busy', { retryAfter: '1' }))),
  });
  await rig.run(agent([call('busy'), done], { tools: [busy] }));
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(1000);
});

test('a fallback follows used-up attempts, timeouts included, but not a terminal error', async () => {
  const retry = { maximumAttempts: 1 };
  const tools = [
    tool('slow', { retry, timeout: 200, run: hang, fallback: ({ n }) => ({ n }) }),
    tool('terminal', { fallback: 'spare', run: () => fail(new ToolError('no such order')) }),
    tool('broken', {
      retry: { ...quick, ...retry },
      run: () => fail('first fault'),
      fallback: () => fail('second fault'),
    }),
  ];
  const subject = agent([calls(call('slow', { n: '7' }), call('terminal'), call('broken')), done], { tools });
  await rig.run(subject);
  expect(subject.read()).toMatchObject([
    { fallback: true, result: { n: 7 } },
    { error: 'EXECUTION_FAILED', last_error: 'no such order' },
    { error: 'EXECUTION_FAILED', last_error: 'first fault' },
  ]);
});

test('calls run in parallel up to the limit, and one that asks to runs alone', async () => {
  let inFlight = 0;
  const seen = [];
  const run = async ({ n }) => {
    seen[n] = ++inFlight;
    await sleep(400);
    seen[n] = Math.max(seen[n], inFlight--);
  };
  const tools = [tool('many', { run }), tool('one', { run, alone: true })];
  const turn = calls(...[0, 1, 2, 3].map((n) => call('many', { n })), call('one', { n: 4 }), call('many', { n: 5 }));
  await rig.run(agent([turn, done], { tools, parallelCalls: 2 }));
  expect(Math.max(...seen)).toBe(2);
  expect(seen.slice(4)).toEqual([1, 1]);
});

test("with onInvalidCall: 'fail' nothing in the turn runs, and Temporal shows the run as failed", async () => {
  const ping = tool('ping');
  const { finish, client, run } = await rig.start(
    agent([calls(call('ping'), call('ping', { n: 'x' }))], { tools: [ping], onInvalidCall: 'fail' }),
  );
  expect(await finish()).toMatchObject({ status: 'failed', reason: expect.stringMatching(/ping.*n: /) });
  expect(ping.ran).toEqual([]);
  expect((await client.temporal.workflow.getHandle(run.id).describe()).status.name).toBe('FAILED');
  expect(codes((await run.transcript()).slice(2).map(({ error }) => error))).toEqual([
    'CANCELLED',
    'VALIDATION_FAILED',
  ]);
});

test('the context reaches tools and never the model', async () => {
  const ping = tool('ping');
  const subject = agent([call('ping'), done], { tools: [ping] });
  const { id } = await rig.run(subject, { context: { tenant: 'tenant-7' } });
  expect(ping.ran[0]).toMatchObject({ context: { tenant: 'tenant-7' }, runId: id });
  expect(JSON.stringify(subject.model.requests)).not.toContain('tenant-7');
});

test('a plain turn takes 12 history events', async () => {
  const events = async (turns) => {
    const script = ({ turn }) => (turn <= turns ? call('ping', { n: turn }) : done);
    const { finish, client, run } = await rig.start(agent(script, { tools: [tool('ping')] }));
    await finish();
    return (await historiesOf(client, run.id))[0].events.length;
  };
  expect((await events(5)) - (await events(2))).toBe(3 * 12);
});
