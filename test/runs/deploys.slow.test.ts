import { setTimeout as sleep } from 'node:timers/promises';
import { activityInfo } from '@temporalio/activity';
import { createWorker } from 'perdure/worker';
import { z } from 'zod';
import { silenceWhen } from '../../testing/faults';
import { agent, call, calls, codes, done, fail, hang, nextApproval, quick, tool, useRig } from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
const gate = () => tool('gate', { needsApproval: true });
const v1 = (more = {}) => tool('pay', { input: z.object({ dollars: z.int() }), ...more });
const v2 = (more = {}) => tool('pay', { version: 2, input: z.object({ cents: z.int() }), ...more });

/** Holds a run of `before` at an approval, deploys `after`, and lets it go on with `script`. */
async function across(before, after, script) {
  const { run, finish, deploy } = await rig.start(
    agent([call('gate')], { ...before, tools: [gate(), ...before.tools] }),
  );
  const { id } = await nextApproval(run);
  const second = agent(script, { ...after, tools: [gate(), ...after.tools] });
  await deploy(second);
  await run.approve(id);
  expect((await finish()).status).toBe('completed');
  return { outcomes: second.read().slice(1), request: second.model.requests[0] };
}

test('an open run keeps its prompt, model, limits and tools, and calls a retired version', async () => {
  const [retired, current] = [v1(), v2()];
  const { outcomes, request } = await across(
    { instructions: 'Old.', tools: [v1()] },
    {
      instructions: 'New.',
      tools: [current, tool('added')],
      retired: [retired],
      limits: { turns: 1 },
      modelOptions: { id: 'newer' },
    },
    [calls(call('pay', { dollars: 5 }), call('added')), done],
  );
  expect([request.instructions, request.spec.id]).toEqual(['Old.', 'scripted']);
  expect(request.tools.map(({ name }) => name)).toEqual(['gate', 'pay', 'read_result']);
  expect(codes(outcomes)).toEqual(['ok', 'UNKNOWN_TOOL']);
  expect([retired.ran.length, current.ran.length]).toEqual([1, 0]);
});

test('an upgrade function carries old calls to the current version', async () => {
  const current = v2({ upgrade: ({ dollars }) => ({ cents: dollars * 100 }) });
  const { outcomes } = await across({ tools: [v1()] }, { tools: [current] }, [
    calls(call('pay', { dollars: 5 }), call('pay')),
    done,
  ]);
  expect(current.ran.map(({ args }) => args)).toEqual([{ cents: 500 }]);
  expect(Object.keys(outcomes[1].schema_hint.properties)).toEqual(['dollars']);
});

test('a schema changed under its version is warned of and shown in errors', async () => {
  const script = [call('pay', { dollars: 5 }), call('pay', { cents: 5 }), done];
  const { outcomes } = await across({ tools: [v1()] }, { tools: [v2({ version: 1 })] }, script);
  expect(outcomes).toMatchObject([{ error: 'VALIDATION_FAILED', schema_hint: { required: ['cents'] } }, 'ok']);
  const warning = await until(() => rig.log.find(({ message }) => message.includes('schema of pay changed')));
  expect(warning).toMatchObject({ level: 'warn', run: expect.any(String) });
});

test('an approval given under the old schema is asked for again', async () => {
  const changed = v1({ needsApproval: true, input: z.object({ dollars: z.int(), tip: z.int().default(50) }) });
  const { run, finish, deploy } = await rig.start(
    agent([call('pay', { dollars: 5 })], { tools: [v1({ needsApproval: true })] }),
  );
  const first = await nextApproval(run);
  await deploy(agent([done], { tools: [changed] }));
  await run.approve(first.id);
  const second = await nextApproval(run);
  expect(second.id).not.toBe(first.id);
  expect(changed.ran).toEqual([]);
  await run.approve(second.id);
  await finish();
  expect(changed.ran).toHaveLength(1);
});

test('a retry that is denied under a new schema is not said to have done nothing', async () => {
  const before = v1({ needsApproval: true, run: hang });
  const { run, finish, deploy } = await rig.start(agent([call('pay', { dollars: 5 })], { tools: [before] }));
  await run.approve((await nextApproval(run)).id);
  await until(() => before.ran.length);
  const after = agent([done], { tools: [v1({ needsApproval: true, input: z.object({ dollars: z.number() }) })] });
  await deploy(after);
  await run.deny((await nextApproval(run)).id);
  await finish();
  expect(after.read()).toMatchObject([{ error: 'DENIED', effect: 'unknown' }]);
});

test('when the last attempt goes silent, the model still reads the error of the one before it', async () => {
  const run = (_, { attempt }) => (attempt === 1 ? fail('The disk is full.') : 'ok');
  const flaky = tool('flaky', { heartbeatTimeout: '1s', retry: { ...quick, maximumAttempts: 2 }, run });
  const subject = agent([call('flaky'), done], { tools: [flaky] });
  const mute = silenceWhen(() => activityInfo().attempt === 2);
  await rig.run(subject, { worker: { tuning: { interceptors: { activity: [mute] } } } });
  expect(subject.read()).toMatchObject([
    { attempts: 2, last_error: expect.stringMatching(/responding.*disk is full/) },
  ]);
});

test("when the only worker on a tool's queue dies in an attempt, the effect is unknown", async () => {
  const remote = tool('remote', { taskQueue: 'doomed', heartbeatTimeout: '1s', retry: quick, run: hang });
  const subject = agent([call('remote'), done], { tools: [remote], unavailableAfter: '3s' });
  const tuning = { interceptors: { activity: [silenceWhen(() => remote.ran.length > 0)] } };
  const options = {
    address: rig.address,
    agents: [subject],
    taskQueue: 'doomed',
    shutdownGrace: 0,
    signals: [],
    tuning,
  };
  const worker = await createWorker(options);
  void worker.run();
  await Promise.all([rig.run(subject), until(() => remote.ran.length).then(worker.shutdown)]);
  expect(subject.read()).toMatchObject([{ error: 'TOOL_UNAVAILABLE', effect: 'unknown' }]);
});

test('a version that no worker has is unavailable, whether or not it was checked before the deploy', async () => {
  const before = agent([call('pay', { dollars: 5 })], {
    tools: [v1({ needsApproval: true, effect: 'once' })],
    unavailableAfter: '1s',
  });
  const { run, finish, deploy } = await rig.start(before);
  const { id } = await nextApproval(run);
  const after = agent([call('pay', { dollars: 5 }), done], { tools: [v2()] });
  await deploy(after);
  await run.approve(id);
  await finish();
  expect(after.read()).toMatchObject(Array(2).fill({ error: 'TOOL_UNAVAILABLE', effect: 'none' }));
});

test('in a rolling deploy, a call finds the worker that still has its tool, without using up an attempt', async () => {
  const old = v1({ retry: { maximumAttempts: 1 } });
  const script = ({ turn }) => (turn === 1 ? call('gate') : turn === 2 ? call('pay', { dollars: 5 }) : done);
  const before = agent(script, { tools: [gate(), old] });
  const { run, finish, deploy } = await rig.start(before);
  const { id } = await nextApproval(run);
  await deploy(agent(script, { tools: [gate(), v2()] }));
  await run.approve(id);
  await sleep(1000);
  const straggler = await createWorker({
    address: rig.address,
    taskQueue: (await run.describe()).taskQueue,
    agents: [before],
    signals: [],
  });
  void straggler.run();
  await finish().finally(straggler.shutdown);
  expect(old.ran.map(({ attempt }) => attempt)).toEqual([1]);
});

test("a tool's own task queue is served by its workers, and is unavailable without any", async () => {
  const tools = () => [
    tool('render', { taskQueue: 'gpu' }),
    tool('print', { taskQueue: 'nobody' }),
    tool('fax', { taskQueue: 'nobody', concurrency: 1 }),
  ];
  const remote = tools();
  const gpu = await createWorker({
    address: rig.address,
    taskQueue: 'gpu',
    agents: [agent([], { tools: remote })],
    signals: [],
  });
  void gpu.run();
  const subject = agent([calls(call('render'), call('print'), call('fax')), done], {
    tools: tools(),
    unavailableAfter: '2s',
  });
  await rig.run(subject).finally(gpu.shutdown);
  expect(subject.read()).toMatchObject(['ok', ...Array(2).fill({ error: 'TOOL_UNAVAILABLE', effect: 'none' })]);
  expect(remote[0].ran).toHaveLength(1);
});

test('concurrency and rate limits hold, and a queue behind one is not taken for a missing worker', async () => {
  let inFlight = 0;
  const peaks = [];
  const narrow = tool('narrow', {
    concurrency: 1,
    run: () => peaks.push(++inFlight) && sleep(700).then(() => inFlight--),
  });
  const times = [];
  const paced = tool('paced', { rateLimit: 2, run: () => times.push(Date.now()) });
  const turn = calls(
    ...[1, 2, 3, 4].map((n) => call('narrow', { n })),
    ...[1, 2, 3, 4, 5, 6, 7, 8].map((n) => call('paced', { n })),
  );
  const subject = agent([turn, done], { tools: [narrow, paced], unavailableAfter: '1s', parallelCalls: 12 });
  await rig.run(subject);
  expect(codes(subject.read())).toEqual(Array(12).fill('ok'));
  expect(peaks).toEqual([1, 1, 1, 1]);
  expect(times.at(-1) - times[0]).toBeGreaterThan(1500);
});
