// Users' own code, misbehaving.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { agentTool, encryption, ToolError } from 'perdure';
import { scriptedModel } from 'perdure/testing';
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
  nextApproval,
  quick,
  tool,
  useRig,
} from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
const many = (name, count) => calls(...Array.from({ length: count }, (_, n) => call(name, { n })));

test('run, reconcile and compensate get the same arguments, whatever the schema would say now', async () => {
  const seen = [];
  const input = z.object({
    name: z.string().refine(async () => !seen.length, 'is taken'),
    id: z.string().default(() => randomUUID()),
    at: z.iso.date().transform((text) => new Date(text)),
  });
  const create = tool('create', {
    effect: 'once',
    settle: 0,
    input,
    run: (args) => seen.push(args) && fail('Lost.'),
    reconcile: (args) => seen.push(args) && { applied: true, result: 'made' },
    compensate: (args) => seen.push(args),
  });
  const script = [call('create', { name: 'bo', at: '2030-01-02' }), { stop: 'unknown' }];
  const { compensation } = await rig.run(agent(script, { tools: [create], compensate: true }));
  expect(compensation.undone).toHaveLength(1);
  expect(seen).toEqual(Array(3).fill({ name: 'bo', id: seen[0].id, at: new Date('2030-01-02') }));
  expect(create.inputSchema.properties.id).toEqual({ type: 'string' });
});

test('a call is validated again after its approval', async () => {
  let isFree = true;
  const book = tool('book', {
    needsApproval: true,
    input: z.object({ seat: z.int().refine(() => isFree, 'is taken') }),
  });
  const made = agent([call('book', { seat: 1 }), done], { tools: [book] });
  const { run, finish } = await rig.start(made);
  const { id } = await nextApproval(run);
  isFree = false;
  await run.approve(id);
  await finish();
  expect([codes(made.read()), book.ran]).toEqual([['VALIDATION_FAILED'], []]);
});

test('a function that hangs or rejects costs its own call, and a synchronous throw is a bad argument', async () => {
  const refined = (check) => ({ timeout: 100, input: z.object({ n: z.int().refine(check) }) });
  const tools = [
    tool('key', { effect: 'once', timeout: 100, key: ({ n }) => n || hang() }),
    tool('approval', { timeout: 100, needsApproval: hang }),
    tool('hangs', refined(hang)),
    tool(
      'rejects',
      refined(async () => fail('The database is down.')),
    ),
    tool(
      'throws',
      refined(() => fail('Not a number that I like.')),
    ),
  ];
  const made = agent([calls(...tools.map(({ name }) => call(name, { n: 0 })), call('key', { n: 1 })), done], { tools });
  await rig.run(made);
  expect(codes(made.read())).toEqual([...Array(4).fill('EXECUTION_FAILED'), 'VALIDATION_FAILED', 'ok']);
  expect(made.read()[3]).toMatchObject({ effect: 'none', last_error: expect.stringContaining('database is down') });
});

test.each([false, true])(
  'a stack reaches the log and onError, and never history (encrypted: %s)',
  async (encrypted) => {
    const thrown = new Error('secret-cause');
    const errors = [];
    const tools = [
      tool('work', { retry: { ...quick, maximumAttempts: 2 }, run: () => fail(thrown) }),
      tool('keyed', { effect: 'once', key: () => fail(thrown) }),
    ];
    const worker = {
      encryption: encrypted
        ? encryption({ keyId: 'k', keys: { k: Buffer.alloc(32, 1).toString('base64') } })
        : undefined,
      onError: (error, where) => errors.push({ error, ...where }) && fail('The hook is broken too.'),
    };
    const { run, client, finish } = await rig.start(agent([calls(call('work'), call('keyed')), done], { tools }), {
      worker,
    });
    expect((await finish()).status).toBe('completed');
    const common = { error: thrown, run: run.id, agent: 'agent' };
    expect(errors).toEqual([
      { ...common, tool: 'keyed', source: 'key', attempt: 1 },
      ...[1, 2].map((attempt) => ({ ...common, tool: 'work', source: 'run', attempt })),
    ]);
    const lines = () => rig.log.filter((line) => line.run === run.id);
    const line = await until(() => lines().find(({ message, tool }) => message === 'A tool threw' && tool === 'work'));
    expect(line.stack).toContain('user-faults.slow.test.ts');
    expect(JSON.stringify(lines()).includes('secret-cause')).toBe(!encrypted);
    const text = JSON.stringify(await historiesOf(client, run.id), (_, value) =>
      value?.type === 'Buffer' ? Buffer.from(value.data).toString() : value,
    );
    expect(text).not.toContain('user-faults.slow.test.ts');
  },
);

test('a blob store that fails is logged', async () => {
  const blobs = { put: async () => fail('The bucket is gone.') };
  await rig.run(agent([call('big'), done], { tools: [tool('big', { run: () => 'x'.repeat(200_000) })] }), {
    worker: { blobs },
  });
  expect(await until(() => rig.log.find(({ message }) => message.includes('blob store')))).toMatchObject({
    error: 'The bucket is gone.',
  });
});

test.each([
  [{ effect: 'once', key: ({ n }) => n }, 'OUTCOME_UNKNOWN'],
  [{ effect: 'idempotent' }, 'ok'],
])('a call to %j that is cancelled before it starts had no effect, and can be made again', async (policy, again) => {
  let isSlow = true;
  const run = (_, { signal }) => (isSlow ? sleep(60_000, 0, { signal }) : 'ok');
  const step = tool('step', { ...policy, concurrency: 1, run });
  const made = agent([many('step', 3), many('step', 3), done], { tools: [step] });
  const started = await rig.start(made);
  await until(() => step.ran.length);
  await started.run.cancel();
  await started.run.result();
  isSlow = false;
  await started.run.send('Go on.');
  await started.finish();
  expect(
    made
      .read()
      .slice(0, 3)
      .map(({ effect }) => effect)
      .sort(),
  ).toEqual(['none', 'none', 'unknown']);
  expect(codes(made.read().slice(3)).sort()).toEqual([again, 'ok', 'ok']);
});

test("a cancelled sub-agent's approval goes away, even when a message revives it", async () => {
  const slowUndo = tool('work', { compensate: () => sleep(1500) });
  const tools = [slowUndo, tool('gate', { needsApproval: true })];
  const helper = agent([call('work'), call('gate'), hang], { name: 'helper', tools, compensate: true });
  const { run, client } = await rig.start(agent([call('helper', { task: 'Go.' })], { tools: [agentTool(helper)] }));
  await nextApproval(run);
  const child = client.get(`${run.id}/1.1`);
  await child.cancel();
  await child.send('Never mind that.');
  await until(() => helper.model.requests.length === 3);
  expect([await run.approvals(), (await run.describe()).status]).toEqual([[], 'running']);
});

test('the model that repairs a call sees the latest message', async () => {
  const repairWith = scriptedModel([call('work', { n: 42 })]);
  const made = agent([done, call('work', { n: 'that one' }), done], {
    tools: [tool('work')],
    onInvalidCall: { repairWith },
  });
  const { run, finish } = await rig.start(made);
  await run.result();
  await run.send('Work on number 42.');
  await finish();
  expect(JSON.parse(repairWith.requests[0].messages[0].text).later_messages).toEqual(['Work on number 42.']);
});

test('a breaker opens within a turn', async () => {
  const dead = tool('dead', { retry: quick, run: () => fail('Down.') });
  const made = agent([many('dead', 60), done], { tools: [dead], parallelCalls: 1 });
  await rig.run(made);
  expect(dead.ran).toHaveLength(9);
  expect(codes(made.read())).toEqual([...Array(3).fill('EXECUTION_FAILED'), ...Array(57).fill('TOOL_UNAVAILABLE')]);
});

test.each([
  [true, 2],
  [false, 4],
])('with a breaker that is shared: %s, four runs make %i attempts on a dead tool', async (shared, attempts) => {
  const dead = tool('dead', {
    retry: { maximumAttempts: 1 },
    run: () => fail(new ToolError('Down.', { retryable: true })),
  });
  const made = agent(({ turn }) => (turn === 1 ? call('dead') : done), {
    tools: [dead],
    breaker: { failures: 2, shared },
  });
  const { run, client } = await rig.start(made);
  await run.result();
  for (let n = 0; n < 3; n++) await (await client.start('agent', { task: 'Go.' })).result();
  expect(dead.ran).toHaveLength(attempts);
});
