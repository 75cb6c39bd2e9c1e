import { randomBytes } from 'node:crypto';
import { agentTool, encryption, ModelError, ToolError } from 'perdure';
import { createClient } from 'perdure/client';
import { createWorker } from 'perdure/worker';
import { z } from 'zod';
import { agent, call, calls, collect, done, fail, nextApproval, quick, tool, useRig } from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
const SECRET = 'zebra-marker';
const keys = { old: randomBytes(32), new: randomBytes(32) };
const codec = (...ids) => encryption({ keyId: ids[0], keys: Object.fromEntries(ids.map((id) => [id, keys[id]])) });
const connection = () => ({ address: rig.address, namespace: 'default', tls: false });
const input = z.object({ note: z.string() });

/** Every text and byte string in a reply from the server, with no codec between. */
function flatten(value) {
  if (ArrayBuffer.isView(value)) return Buffer.from(value).toString('latin1');
  return typeof value === 'object' && value ? Object.values(value).map(flatten).join(' ') : String(value);
}

function memoryStore() {
  const stored = new Map();
  return { stored, put: async (key, data) => void stored.set(key, data), get: async (key) => stored.get(key) };
}

/** Puts a marker everywhere that a run holds text, and returns what someone without the key can read, by place. */
async function exposure(encrypt) {
  const secret = (place) => `${SECRET}:${place}:`;
  const note = (place) => ({ note: secret(place) });
  const seen = [];
  const logged = rig.log.length;
  const blobs = memoryStore();
  let streaming = true;

  const clerk = agent([{ text: secret('sub-answer') }], { name: 'clerk' });
  const tools = [
    tool('echo', {
      input,
      run: (_, { attempt }) => (attempt > 1 ? secret('result') : fail(secret('thrown'))),
      retry: quick,
    }),
    tool('refuse', { run: () => fail(new ToolError(secret('declined'), { details: note('details') })) }),
    tool('large', { run: () => secret('blob').repeat(10_000) }),
    tool('guarded', { input, needsApproval: true }),
    agentTool(clerk),
  ];
  const script = [
    { error: new ModelError(secret('model-error'), { retryable: true }) },
    calls(call('echo', note('argument')), call('echo', { note: [secret('invalid')] }), call('refuse'), call('large')),
    calls(call('guarded', note('approval')), call('clerk', { task: secret('sub-task') })),
    { error: new ModelError(secret('reason'), { retryable: false }) },
    { text: secret('answer') },
  ];
  const router = { rank: async (query) => fail(`${secret('router')} ${query}`) };
  const boss = agent(script, {
    tools,
    instructions: secret('instructions'),
    rollover: { events: 1 },
    routing: { router },
  });
  const { reply } = boss.model;
  boss.model.reply = async (request, options) => {
    options.onText(secret('stream'));
    await until(() => !streaming);
    return reply(request, options);
  };
  const { run, client, finish } = await rig.start(boss, {
    task: secret('task'),
    context: note('context'),
    worker: { blobs, encryption: encrypt, onApproval: ({ input }) => fail(input.note) },
  });
  const { workflowService: raw } = client.temporal;
  const describe = (execution) => raw.describeWorkflowExecution({ namespace: 'default', execution });

  for await (const { type, text } of run.events()) {
    if (type !== 'text') continue;
    expect(text).toBe(secret('stream'));
    break;
  }
  // The side channel was first. A heartbeat carries the text too.
  const beats = new Set();
  await until(async () => {
    const { pendingActivities } = await describe({ workflowId: run.id });
    return beats.add(JSON.stringify(pendingActivities[0].lastHeartbeatTime)).size > 2;
  });
  seen.push(await describe({ workflowId: run.id }));
  streaming = false;
  const approval = await nextApproval(run);
  seen.push(await describe({ workflowId: run.id }));
  await run.deny(approval.id, { reason: secret('denial'), by: secret('person') });
  expect(await run.result()).toMatchObject({ status: 'failed', reason: secret('reason') });
  await run.send(secret('follow-up'));
  expect(await finish()).toMatchObject({ status: 'completed', text: secret('answer') });

  // Two runs that fail before they have a plan.
  const { taskQueue } = await run.describe();
  const args = [{ agent: 'agent', task: secret('task'), limits: { [secret('bad-input')]: 1 } }];
  await client.temporal.workflow.start('perdureRun', { workflowId: `${run.id}-bad`, taskQueue, args });
  expect((await client.get(`${run.id}-bad`).result()).reason).toContain(secret('bad-input'));
  const lost = await client.start('nobody', { id: `${run.id}-lost`, task: secret('task') });
  await client.schedule('agent', { id: run.id, every: '30d', task: secret('schedule') });
  seen.push(await raw.describeSchedule({ namespace: 'default', scheduleId: run.id }));
  expect((await lost.result()).reason).toMatch(/no agent named "nobody"/);

  const query = `WorkflowId STARTS_WITH '${run.id}'`;
  const listed = await until(async () => {
    const { executions } = await raw.listWorkflowExecutions({ namespace: 'default', query });
    return executions.length === 7 && executions.every(({ closeTime }) => closeTime) && executions;
  });
  for (const { execution } of listed)
    seen.push(await describe(execution), await raw.getWorkflowExecutionHistory({ namespace: 'default', execution }));
  const places = (value) => [...new Set(flatten(value).match(new RegExp(`(?<=${SECRET}:)[a-z-]+(?=:)`, 'g')))].sort();
  expect(blobs.stored.size).toBe(1);
  return {
    server: places(seen),
    list: places(listed),
    blobs: places([...blobs.stored]),
    logs: places(rig.log.slice(logged)),
  };
}

test('a marker shows on the server, in blobs and in logs with no key, and nowhere with one', async () => {
  const plain = await exposure(undefined);
  const sealed = await exposure(codec('old'));
  const everything =
    'answer approval argument bad-input blob context declined denial details follow-up instructions invalid ' +
    'person reason result schedule stream sub-answer sub-task task thrown';
  expect(plain).toMatchObject({
    server: expect.arrayContaining(everything.split(' ')),
    list: ['sub-task', 'task'],
    blobs: ['blob'],
  });
  expect(plain.logs).toEqual(expect.arrayContaining(['model-error', 'router', 'thrown']));
  expect(sealed).toEqual({ server: [], list: [], blobs: [], logs: [] });
});

describe('keys', () => {
  const blobs = memoryStore();
  const stops = [];
  afterEach(async () => {
    for (const stop of stops.splice(0)) await stop();
  });
  async function serve(taskQueue, served, encrypt, tuning = {}) {
    const options = { agents: [served], taskQueue, blobs, encryption: encrypt, signals: [], shutdownGrace: 0, tuning };
    const worker = await createWorker({ ...connection(), ...options, log: (line) => rig.log.push(line) });
    void worker.run();
    stops.push(worker.shutdown);
    return worker;
  }
  async function connect(taskQueue, encrypt) {
    const client = await createClient({ ...connection(), taskQueue, encryption: encrypt });
    stops.push(() => client.close());
    return client;
  }
  const complaints = (from) =>
    rig.log
      .slice(from)
      .map(({ error }) => error)
      .join('\n');

  test('an open run outlives a worker with no key, and a rotation', async () => {
    const tools = [
      tool('large', { run: () => `${'x'.repeat(200_000)}needle` }),
      tool('guarded', { needsApproval: true }),
    ];
    const readBlob = ({ outcomes }) => call('read_result', { result_id: outcomes[0].result_id, offset: 200_000 });
    const served = agent([call('large'), call('guarded'), readBlob, done], { tools });
    const first = await serve('rotation', served, codec('old'));
    const run = await (await connect('rotation', codec('old'))).start('agent', { task: 'Go.' });
    const { id } = await nextApproval(run);
    await first.shutdown();

    const from = rig.log.length;
    const keyless = await serve('rotation', served, undefined);
    await run.send('Hurry.');
    await until(() => /key "old", and this process has none. Set PERDURE_ENCRYPTION_KEYS/.test(complaints(from)));
    await keyless.shutdown();

    await serve('rotation', served, codec('new', 'old'));
    const rotated = (await connect('rotation', codec('new', 'old'))).get(run.id);
    await rotated.approve(id);
    expect((await rotated.result()).status).toBe('completed');
    expect(JSON.stringify(served.read().at(-1))).toContain('needle');
    await expect(run.result()).rejects.toThrow('key "new", and this process has only: old');

    const blind = await connect('rotation', undefined);
    const asks = [(handle) => handle.result(), (handle) => handle.send('Hello.'), (handle) => collect(handle.events())];
    for (const ask of asks) await expect(ask(blind.get(run.id))).rejects.toThrow('this process has none');
  });

  test('an attempt that reaches a worker with the wrong key is not used up', async () => {
    const pay = tool('pay', { effect: 'once' });
    const served = agent([call('pay'), done], { tools: [pay], modelOptions: { retry: { maximumAttempts: 1 } } });
    await serve('mixed', served, codec('old'), { enableNonLocalActivities: false });
    const run = await (await connect('mixed', codec('old'))).start('agent', { task: 'Go.' });
    // Lacks the key only for inputs with this field, as if the others had happened to go to a worker that has it.
    const stranger = async (field) => {
      const wrong = {
        ...codec('old'),
        decode: async (payloads) => {
          const decoded = await codec('old').decode(payloads);
          return flatten(decoded).includes(field) ? codec('new').decode(payloads) : decoded;
        },
      };
      const from = rig.log.length;
      const worker = await serve('mixed', served, wrong, { workflowBundle: undefined });
      await until(() => complaints(from).match(/this process has only: new/g)?.length >= 2);
      await worker.shutdown();
    };
    await stranger('"digest"');
    await stranger('"idempotencyKey"');
    await serve('mixed', served, codec('old'));
    expect((await run.result()).status).toBe('completed');
    expect([served.read(), pay.ran.length]).toEqual([['ok'], 1]);
  });
});
