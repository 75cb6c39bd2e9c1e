import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createClient } from 'perdure/client';
import { createWorker } from 'perdure/worker';
import { z } from 'zod';
import { agent, call, collect, done, nextApproval, tool, useRig } from '../support/runs';
import { until } from '../support/until';

// All of this must work where the search attributes are not registered. checks/ui.mjs has a server with them.
const rig = useRig({ searchAttributes: false });
const waitsOnRequest = (name = 'agent') =>
  agent(({ turn, messages }) => (turn === 1 && messages[0].text === 'Wait.' ? call('guarded') : done), {
    name,
    tools: [tool('guarded', { needsApproval: true })],
  });

test('an id starts one run, whether that is open or has ended', async () => {
  const served = waitsOnRequest();
  const { run, client } = await rig.start(served, { id: 'twice', task: 'Wait.' });
  const { id } = await nextApproval(run);
  const whileOpen = await client.start('agent', { id: 'twice', task: 'Something else.' });
  await whileOpen.approve(id);
  const result = await run.result();
  const afterwards = await client.start('agent', { id: 'twice', task: 'Something else.' });

  expect([run.started, whileOpen.started, afterwards.started]).toEqual([true, false, false]);
  expect(await afterwards.result()).toEqual(result);
  expect(served.model.requests).toHaveLength(2);
  await expect(client.temporal.workflow.count("PerdureAgent = 'agent'")).rejects.toThrow();
});

test('an unknown agent fails its run with the nearest name, and an unknown run is refused by every method', async () => {
  const { client } = await rig.start(waitsOnRequest('support'));
  const typo = await client.start('suport', { task: 'Go.' });

  const ghost = client.get('ghost');
  const methods = ['result', 'describe', 'progress', 'transcript', 'approvals', 'cancel'];
  const asks = [
    ...methods.map((method) => () => ghost[method]()),
    ...['approve', 'deny', 'send'].map((method) => () => ghost[method]('x')),
    () => ghost.raiseLimits({ turns: 5 }),
    () => ghost.fork({ turn: 0 }),
    () => collect(ghost.events()),
  ];
  for (const ask of asks) await expect(ask()).rejects.toMatchObject({ code: 'RUN_NOT_FOUND' });

  const limit = { turns: 1 };
  const misspelt = [
    [() => client.start('support', { task: 'Go.', limit }), 'start: limit is no setting. The nearest are limits'],
    [
      () => client.schedule('support', { id: 's', task: 'Go.', every: '1h', limit }),
      'limit is no setting. The nearest are limits',
    ],
    [() => typo.send('More.', { limit }), 'limit is no setting. The nearest are limits'],
    [() => typo.fork({ turn: 0, limit }), 'limit is no setting. The nearest are limits'],
    [() => typo.approve('x', { inputs: {} }), 'inputs is no setting. The nearest are input'],
    [() => typo.deny('x', { input: {} }), 'deny: input is no setting'],
    [() => typo.deny('x', 'Too dear.'), 'deny takes its options as an object: { reason, by }.'],
    [async () => client.list({ state: 'failed' }), 'state is no setting. The nearest are status'],
    [() => createWorker({ agents: [], encription: {} }), 'encription is no setting. The nearest are encryption'],
    [
      () => createClient({ address: rig.address, taskqueue: 'q' }),
      'taskqueue is no setting. The nearest are taskQueue',
    ],
  ];
  for (const [ask, message] of misspelt) await expect(ask()).rejects.toThrow(message);

  const reason = 'There is no agent named "suport". The worker has: support.';
  expect(await typo.result()).toMatchObject({ status: 'failed', reason });
  expect(await collect(typo.events())).toMatchObject([{ type: 'end', status: 'failed', reason }]);
  await expect(typo.raiseLimits(limit)).rejects.toMatchObject({ code: 'RAISE_REFUSED' });
  expect(await typo.describe()).toMatchObject({ agent: 'suport', status: 'failed', task: 'Go.' });
});

test('list filters by agent, status and time, and gives a run once whatever its id', async () => {
  const ids = [`it's "quoted"`, 'back\\slash\\', "' OR WorkflowId != '", '100%_é"', 'it'];
  const { run, client } = await rig.start(waitsOnRequest('listed'), { id: 'waits', task: 'Wait.' });
  await nextApproval(run);
  await Promise.all(
    ids.map(async (id) => {
      const odd = await client.start('listed', { id, task: `Task of ${id}` });
      await odd.result();
      await odd.send('More.');
      expect(await odd.result()).toMatchObject({ id, status: 'completed', turns: 2 });
      expect((await odd.transcript())[0].text).toBe(`Task of ${id}`);
    }),
  );

  const list = async (options) =>
    (await collect(client.list({ agent: 'listed', ...options }))).map(({ id }) => id).sort();
  await until(async () => (await list({ status: 'completed' })).length === ids.length);
  expect(await list()).toEqual([...ids, 'waits'].sort());
  expect(await list({ status: 'waiting' })).toEqual(['waits']);
  expect(await list({ since: new Date(Date.now() + 60_000) })).toEqual(['waits']);
  expect(await list({ agent: 'other' })).toEqual([]);

  // A waiting run as the server has it once its worker is long gone.
  const stranded = { workflowId: 'stranded', taskQueue: 'nobody-polls', memo: { agent: 'other', status: 'waiting' } };
  await client.temporal.workflow.start('perdureRun', stranded);
  await until(async () => (await list({ agent: 'other' })).length);
  const onUnreachable = jest.fn();
  for (const options of [undefined, { onUnreachable }])
    expect(await client.approvals(options)).toMatchObject([{ run: 'waits', tool: 'guarded' }]);
  expect(onUnreachable.mock.calls).toMatchObject([[{ id: 'stranded', taskQueue: 'nobody-polls' }]]);
  expect([await client.hasWorker(), await client.hasWorker('nobody-polls')]).toEqual([true, false]);
});

test('a cancelled run is revived by a message alone, and can be cancelled again', async () => {
  const { run } = await rig.start(agent(() => call('guarded'), { tools: [tool('guarded', { needsApproval: true })] }));
  for (const turns of [1, 2]) {
    if (turns > 1) await run.send('Try again.');
    await nextApproval(run);
    await run.cancel();
    expect(await run.result({ signal: AbortSignal.timeout(20_000) })).toMatchObject({ status: 'cancelled', turns });
  }
  await expect(run.raiseLimits({ turns: 200 })).rejects.toMatchObject({
    code: 'RAISE_REFUSED',
    message: expect.stringMatching(/ended as cancelled.*send/),
  });
  await run.cancel();
  expect((await run.describe()).status).toBe('cancelled');
});

test('a follow-up looks past an execution that was terminated before any worker took it', async () => {
  const connection = { address: rig.address, namespace: 'default', tls: false, taskQueue: 'left-alone' };
  const client = await createClient(connection);
  const run = await client.start('agent', { task: 'Go.' });
  async function finish() {
    const worker = await createWorker({ ...connection, agents: [agent([done])], signals: [], log() {} });
    void worker.run();
    return run.result().finally(worker.shutdown);
  }
  await finish();
  await run.send('Never mind.');
  await client.temporal.workflow.getHandle(run.id).terminate();
  await run.send('Once more.');
  expect(await finish()).toMatchObject({ status: 'completed', turns: 2 });
  await client.close();
});

test('with no worker, the last cancel holds and no decision is left behind', async () => {
  let checking = false;
  let held = true;
  const input = z.object({ n: z.int().optional() }).refine(({ n }) => {
    checking = n !== undefined;
    return !checking || until(() => !held);
  });
  const guarded = tool('guarded', { input, needsApproval: true });
  const served = agent(({ turn }) => (turn === 1 ? call('guarded') : done), { tools: [guarded] });
  const connection = { address: rig.address, namespace: 'default', tls: false, taskQueue: 'comes-and-goes' };
  const client = await createClient(connection);
  // Stands in for the 30 s that a request waits.
  const givingUp = (signal, request) => client.temporal.withAbortSignal(signal, request);
  async function withWorker(use) {
    const worker = await createWorker({ ...connection, agents: [served], signals: [], shutdownGrace: 0, log() {} });
    void worker.run();
    return use().finally(() => worker.shutdown());
  }

  const [run, doomed] = await Promise.all([1, 2].map(() => client.start('agent', { task: 'Go.' })));
  const [{ id }] = await withWorker(() => Promise.all([run, doomed].map(nextApproval)));
  await until(async () => (await collect(client.list({ status: 'waiting' }))).some((each) => each.id === run.id));
  const unreachable = [];
  await givingUp(AbortSignal.timeout(1500), () =>
    Promise.all([
      expect(run.approve(id)).rejects.toMatchObject({ code: 'NO_WORKER' }),
      client.approvals({ onUnreachable: (each) => unreachable.push(each.id) }),
    ]),
  );
  expect(unreachable).toContain(run.id);
  await doomed.cancel();
  await expect(doomed.raiseLimits({ turns: 200 })).rejects.toThrow('is being cancelled');
  await doomed.send('Go on after all.');
  await doomed.cancel();

  await withWorker(async () => {
    expect(await doomed.result()).toMatchObject({ status: 'cancelled', turns: 1 });
    const patience = new AbortController();
    void until(() => checking).then(() => patience.abort());
    await expect(givingUp(patience.signal, () => run.approve(id, { input: { n: 2 } }))).rejects.toMatchObject({
      code: 'DECISION_UNCONFIRMED',
      message: expect.stringContaining('may still apply'),
    });
    held = false;
    expect((await run.result()).status).toBe('completed');
  }).finally(() => client.close());
  expect(guarded.ran.map(({ args }) => args)).toEqual([{ n: 2 }]);
});

test('a schedule starts runs until it is deleted', async () => {
  const ping = tool('ping');
  const served = agent(({ turn }) => (turn === 1 ? call('ping') : done), { name: 'nightly', tools: [ping] });
  const { client } = await rig.start(served);
  const options = { id: 'often', task: 'Report.', every: '1s', context: { tenant: 't' } };
  await client.schedule('nightly', options);
  await expect(client.schedule('nightly', options)).rejects.toThrow('There is already a schedule often');
  await expect(client.schedule('nightly', { id: 'x', task: 'Go.' })).rejects.toThrow('either cron or every');
  await expect(client.schedule('nightly', { id: 'x', task: 'Go.', cron: '61 * * * *' })).rejects.toThrow(/minute/i);
  await expect(client.schedule('nightly', { task: 'Go.', every: '1h' })).rejects.toThrow('An id must be');

  const ended = async () =>
    (await collect(client.list({ status: 'completed' }))).filter(({ id }) => /^often-/.test(id));
  const [info] = await until(async () => (await ended()).length >= 2 && ended());
  expect(info).toMatchObject({ agent: 'nightly', task: 'Report.' });
  expect(ping.ran.find(({ runId }) => runId === info.id).context).toEqual({ tenant: 't' });
  await client.get(info.id).send('More.');
  expect(await client.get(info.id).result()).toMatchObject({ status: 'completed', turns: 3 });

  expect(await until(async () => (await client.schedules())[0])).toMatchObject({ id: 'often', paused: false });
  await client.unschedule('often');
  await expect(client.unschedule('often')).rejects.toThrow('There is no schedule often.');
});

test('a client and a worker say where they could not connect, and what to do', async () => {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const connection = { address: `127.0.0.1:${listener.address().port}`, tls: false };
  await once(listener.close(), 'close');
  const message = new RegExp(`^Could not connect to Temporal at ${connection.address} .*perdure dev`);
  await Promise.all([
    expect(createClient(connection)).rejects.toThrow(message),
    expect(createWorker({ ...connection, agents: [agent([])] })).rejects.toThrow(message),
  ]);
});

test('a worker that cannot be made lets its process exit', () => {
  const script = `
    const { anthropic, defineAgent } = require('perdure');
    const tools = [{ open: async () => { throw new Error('no tools'); } }];
    const agents = [defineAgent({ name: 'agent', model: anthropic('claude-sonnet-5-6'), tools })];
    require('perdure/worker').createWorker({ agents, address: '${rig.address}' }).catch(({ message }) => console.log(message));`;
  const options = { cwd: __dirname, env: {}, encoding: 'utf8', timeout: 60_000 };
  expect(execFileSync(process.execPath, ['-e', script], options)).toContain('no tools');
});

test('perdure/client loads no native module, no model SDK and no zod', () => {
  const script = "require('perdure/client'); console.log(Object.keys(require.cache).join('\\n'))";
  const loaded = execFileSync(process.execPath, ['-e', script], { cwd: __dirname, env: {}, encoding: 'utf8' });
  expect(loaded).toContain('@temporalio/client');
  expect(loaded.match(/.*(\.node$|@temporalio\/(worker|core-bridge)|@anthropic-ai|\/zod\/).*/gm)).toBeNull();
});
