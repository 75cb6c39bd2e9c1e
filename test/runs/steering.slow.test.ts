import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import {
  agent,
  call,
  calls,
  collect,
  done,
  fail,
  hang,
  historiesOf,
  nextApproval,
  tool,
  useRig,
} from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
const said = (messages) => messages.filter(({ role, note }) => role === 'user' && !note).map(({ text }) => text);
const refundTool = (more = {}) =>
  tool('refund', { input: z.object({ cents: z.int().max(900) }), needsApproval: true, ...more });

describe('approval', () => {
  test('an edit is validated, disclosed and recorded, and a second decision is stale', async () => {
    const refund = refundTool();
    const subject = agent([calls(call('refund', { cents: '500' }), call('refund', { cents: 901 })), done], {
      tools: [refund],
    });
    const { run, client, finish } = await rig.start(subject);
    const { id } = await nextApproval(run);
    expect(await until(async () => (await client.approvals()).find((each) => each.run === run.id))).toMatchObject({
      id,
      input: { cents: 500 },
    });
    expect(await run.approvals()).toHaveLength(1);

    await expect(run.approve(id, { input: { cents: 5000 } })).rejects.toThrow(/cents: must be at most 900/);
    await expect(run.approve(id, { inptu: { cents: 1 } })).rejects.toThrow(/inptu is no setting/);
    await expect(run.approve('other')).rejects.toMatchObject({ code: 'DECISION_REFUSED' });
    await run.approve(id, { input: { cents: 200 }, by: 'on-call' });
    await expect(run.deny(id)).rejects.toThrow(/not pending/);
    await finish();
    await expect(run.deny(id)).rejects.toThrow(/not pending/);

    expect(refund.ran.map(({ args }) => args)).toEqual([{ cents: 200 }]);
    expect(subject.read()[0]).toEqual({ edited_arguments: { cents: 200 }, result: 'ok' });
    expect(await collect(run.events())).toContainEqual(
      expect.objectContaining({ type: 'decision', approved: true, by: 'on-call' }),
    );
  });

  test('a predicate that throws asks, the hook is told, and a deadline denies', async () => {
    const notified = [];
    const refund = refundTool({ needsApproval: () => fail('no rules'), approvalTimeout: '3s' });
    const subject = agent([call('refund', { cents: 1 }), done], { tools: [refund] });
    await rig.run(subject, {
      worker: { onApproval: (approval) => notified.push(approval) > 1 || fail('pager is down') },
    });
    expect(notified).toMatchObject(
      Array(2).fill({ tool: 'refund', input: { cents: 1 }, deadline: expect.any(String) }),
    );
    expect(subject.read()).toMatchObject([{ error: 'DENIED', reason: expect.stringContaining('deadline') }]);
    expect(refund.ran).toEqual([]);
  });

  test('nobody is asked about what a key has already done, and an edit cannot dodge a key', async () => {
    const refund = refundTool({ effect: 'once', key: ({ cents }) => cents });
    const subject = agent(
      [call('refund', { cents: 1 }), call('refund', { cents: 1 }), call('refund', { cents: 2 }), done],
      { tools: [refund] },
    );
    const { run, finish } = await rig.start(subject);
    await run.approve((await nextApproval(run)).id);
    const second = await nextApproval(run);
    expect(second.input).toEqual({ cents: 2 });
    await run.approve(second.id, { input: { cents: 1 } });
    await finish();
    expect(refund.ran).toHaveLength(1);
  });

  test('waiting and watching add nothing to history, and a cancel withdraws the request', async () => {
    const { run, client, finish } = await rig.start(agent([call('refund', { cents: 1 })], { tools: [refundTool()] }));
    await nextApproval(run);
    const length = async () => (await historiesOf(client, run.id))[0].events.length;
    const before = await length();
    await collect(run.events({ follow: false }));
    expect([await length(), (await run.describe()).status]).toEqual([before, 'waiting']);
    await run.cancel();
    expect((await finish()).status).toBe('cancelled');
    expect(await run.approvals()).toEqual([]);
    expect((await run.transcript()).at(-1).error).toMatchObject({ error: 'CANCELLED', effect: 'none' });
  });
});

describe('send', () => {
  test('it steers a live run after the outcomes of its turn, and one sent during the last reply is answered', async () => {
    const steer = (text, step) => () => run.send(text).then(() => step);
    const subject = agent([call('gate'), steer('First.', call('ping')), steer('Second.', done), { text: 'Noted.' }], {
      tools: [tool('gate', { needsApproval: true }), tool('ping')],
    });
    const { run, finish } = await rig.start(subject);
    await run.approve((await nextApproval(run)).id);
    expect((await finish()).text).toBe('Noted.');
    expect(subject.model.requests[2].messages.slice(-2)).toMatchObject([{ role: 'tool' }, { text: 'First.' }]);
  });

  test('no message is lost when many senders race endings and rollovers', async () => {
    const subject = agent(() => done, { rollover: { events: 1 } });
    const { run, finish } = await rig.start(subject);
    const sent = ['Go.'];
    const sender = async (name) => {
      for (let n = 0; n < 6; n++) {
        await run.send(sent[sent.push(`${name}${n}`) - 1]);
        await sleep(n * 130);
      }
    };
    await Promise.all(['a', 'b', 'c'].map(sender));
    await finish();
    expect(said(subject.model.requests.at(-1).messages).sort()).toEqual(sent.sort());
  });

  test('a cancel overrules an earlier message but keeps it, and a later one goes on', async () => {
    const slow = tool('slow', { run: hang });
    const subject = agent([call('slow', { n: 1 }), call('slow', { n: 2 }), call('slow', { n: 3 }), done], {
      tools: [slow],
    });
    const { run, finish } = await rig.start(subject);
    await until(() => slow.ran.length);
    await run.send('Before.');
    await run.cancel();
    expect((await run.result()).status).toBe('cancelled');
    expect(slow.ran[0].signal.aborted).toBe(true);

    await run.send('Between.');
    await until(() => slow.ran.length === 2);
    await run.cancel();
    expect((await run.result()).status).toBe('cancelled');

    await run.send('Again.');
    await until(() => slow.ran.length === 3);
    await run.cancel();
    await run.send('After.');
    expect((await finish()).status).toBe('completed');
    expect(said(subject.model.requests.at(-1).messages)).toEqual(['Go.', 'Before.', 'Between.', 'Again.', 'After.']);
    await run.cancel();
    expect((await run.result()).status).toBe('completed');
  });
});

test('a fork goes on from a turn, with the keys, and leaves its source alone', async () => {
  const pay = tool('pay', { effect: 'once', key: ({ n }) => n, run: ({ n }) => `paid ${n}` });
  const script = [call('pay', { n: 1 }), call('ping'), done, call('pay', { n: 1 }), { text: 'Forked.' }];
  const subject = agent(script, { tools: [pay, tool('ping')], rollover: { events: 1 } });
  const { run } = await rig.start(subject);
  await run.result();
  await expect(run.fork({ turn: 9 })).rejects.toThrow(/has turns 0 to 3/);
  const fork = await run.fork({ turn: 1, message: 'Try it another way.' });
  expect(await fork.result()).toMatchObject({ text: 'Forked.', turns: 3, usage: { toolCalls: 0 } });
  expect([subject.read(), pay.ran.length]).toEqual([['paid 1', 'paid 1'], 1]);
  expect(said(await fork.transcript())).toEqual(['Go.', 'Try it another way.']);
  expect([(await run.result()).text, (await fork.describe()).forkOf]).toEqual(['Done.', [run.id]]);
});

describe('limits', () => {
  const tokens = { input: 100, cacheRead: 800, output: 100 };
  const price = { input: 1000, output: 5000, cacheRead: 500, cacheWrite: 0 };
  const worker = (more = {}) =>
    agent(({ turn }) => ({ ...(turn < 4 ? call('ping', { n: turn }) : done), tokens }), {
      tools: [tool('ping')],
      modelOptions: { price },
      rollover: { events: 1 },
      ...more,
    });

  test.each([
    ['turns', 2],
    ['tokens', 2000],
    ['dollars', 1.5],
    ['toolCalls', 2],
  ])('a run at its limit on %s keeps its work, and goes on when that is raised', async (name, limit) => {
    const { run, finish } = await rig.start(worker({ limits: { [name]: limit } }));
    expect(await finish()).toMatchObject({
      status: 'limit_reached',
      reason: expect.stringContaining(name),
      limit: name,
      turns: 2,
      usage: { dollars: 2 },
    });
    await run.raiseLimits({ [name]: limit * 10 });
    expect(await finish()).toMatchObject({
      status: 'completed',
      turns: 4,
      usage: { toolCalls: 3, cacheReadTokens: 3200 },
    });
  });

  test('a limit that is raised in the last turn does not revive a run that then fails', async () => {
    const step = async () => {
      await (await started).run.raiseLimits({ turns: 500 });
      return call('nope');
    };
    const started = rig.start(agent([step], { onInvalidCall: 'fail' }));
    expect(await (await started).finish()).toMatchObject({ status: 'failed', turns: 1 });
  });

  test('time counts while the run is open, and a message sent at the limit waits for it to be raised', async () => {
    const subject = worker({ tools: [tool('ping', { run: () => sleep(300) })] });
    const { run, finish } = await rig.start(subject, { limits: { time: 300 } });
    expect((await finish()).reason).toContain('time');
    await run.send('Hurry.');
    expect((await finish()).status).toBe('limit_reached');
    await run.raiseLimits({ time: '1h' });
    expect((await finish()).status).toBe('completed');
    expect(said(subject.model.requests.at(-1).messages)).toContain('Hurry.');
  });

  test('an unknown price is never zero', async () => {
    const modelOptions = { price: { input: 1, output: 1 } };
    const { run, finish } = await rig.start(worker({ modelOptions, limits: { turns: 1 } }));
    expect((await finish()).usage.dollars).toBeNull();
    await run.raiseLimits({ turns: 10, dollars: 5 });
    expect(await finish()).toMatchObject({
      status: 'limit_reached',
      turns: 1,
      reason: expect.stringContaining('no full price'),
    });
    await run.send('Go on without it.');
    expect((await finish()).status).toBe('completed');
    expect(() => worker({ modelOptions, limits: { dollars: 1 } })).toThrow(/price of scripted/);
    expect(await rig.run(worker({ modelOptions }), { limits: { dollars: 1 } })).toMatchObject({
      status: 'failed',
      turns: 0,
    });
  });
});
