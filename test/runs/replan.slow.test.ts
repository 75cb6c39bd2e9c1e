import { ModelError } from 'perdure';
import { scriptedModel } from 'perdure/testing';
import { held } from '../crashes/stage';
import {
  agent,
  call,
  codes,
  collect,
  done,
  fail,
  historiesOf,
  nextApproval,
  quick,
  tool,
  useRig,
} from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
const gate = () => tool('gate', { needsApproval: true });
const pay = () => tool('pay', { effect: 'once', key: () => 'k' });
const replans = async (run) => (await collect(run.events())).filter(({ type }) => type === 'replan');
const names = ({ tools }) => tools.flatMap(({ name, deferred }) => (deferred ? [] : name));

test('an open run takes a new plan at its next turn, and keeps its keys, usage, approval and own limits', async () => {
  const [before, after] = [pay(), pay()];
  const old = agent([call('pay'), call('gate')], {
    instructions: 'Old.',
    tools: [before, gate()],
    limits: { turns: 3 },
  });
  // Its replies begin with thinking, as a provider's do.
  const { reply } = old.model;
  old.model.reply = async (...args) => {
    const got = await reply(...args);
    return { ...got, content: [{ type: 'native', provider: 'scripted', block: { thought: 1 } }, ...got.content] };
  };
  const { run, deploy } = await rig.start(old, { limits: { toolCalls: 9 } });
  const { id } = await nextApproval(run);
  const tools = [after, gate(), tool('added')];
  const next = agent([call('pay'), call('added'), done], {
    instructions: 'New.',
    tools,
    modelOptions: { id: 'newer' },
  });
  await deploy(next);
  await run.replan();
  await run.approve(id);

  expect(await run.result()).toMatchObject({ status: 'completed', turns: 5, usage: { toolCalls: 3 } });
  expect([codes(next.read()), before.ran.length, after.ran.length]).toEqual([['ok', 'ok', 'ok', 'ok'], 1, 0]);
  expect(next.model.requests[0]).toMatchObject({ instructions: 'New.', spec: { id: 'newer' } });
  expect(JSON.stringify([old, next].map(({ model }) => JSON.stringify(model.requests).includes('thought')))).toBe(
    '[true,false]',
  );
  expect((await run.progress()).limits).toEqual({ turns: 100, toolCalls: 9 });
  expect(await replans(run)).toMatchObject([{ turn: 2, model: 'newer' }]);
});

test('where nothing has changed, nothing does', async () => {
  const { run, finish } = await rig.start(agent([done, done]));
  await run.result();
  await run.send('Again.', { replan: true });
  await finish();
  expect(await replans(run)).toEqual([]);
});

test('a key outlives a plan that lacks its tool', async () => {
  const once = pay();
  const { run, deploy } = await rig.start(agent([call('pay'), done], { tools: [once] }));
  for (const next of [agent([done]), agent([call('pay'), done], { tools: [once] })]) {
    await run.result();
    await deploy(next);
    await run.send('Go on.', { replan: true });
  }
  expect([(await run.result()).turns, once.ran.length, (await replans(run)).length]).toEqual([5, 1, 2]);
});

test('a run whose model is gone names the remedy, and the remedy revives it', async () => {
  const { run, deploy } = await rig.start(agent([done]));
  await run.result();
  const model = scriptedModel([{ text: 'Back.' }], { id: 'other' });
  await deploy(agent([], { model: { ...model, spec: { ...model.spec, provider: 'elsewhere' } } }));
  await run.send('Still there?');
  expect(await run.result()).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining(`perdure replan ${run.id}`),
  });
  await run.replan();
  expect(await run.result()).toMatchObject({ status: 'completed', text: 'Back.' });
});

test('a run that fails again after a new plan ends, and one that was cancelled stays so', async () => {
  const { run } = await rig.start(agent(() => ({ error: new ModelError('Gone.', { retryable: false }) })));
  await run.result();
  await run.replan();
  expect((await run.result()).status).toBe('failed');

  const { run: stopped, deploy } = await rig.start(agent([call('gate')], { tools: [gate()] }));
  await nextApproval(stopped);
  await stopped.cancel();
  await stopped.result();
  const next = agent([done], { instructions: 'New.' });
  await deploy(next);
  await stopped.replan();
  expect([(await stopped.result()).status, next.model.requests]).toEqual(['cancelled', []]);
  await stopped.send('Go on.');
  await stopped.result();
  expect(next.model.requests[0].instructions).toBe('New.');
});

test('a cancel overrules a new plan that was asked for before it', async () => {
  const undone = held();
  const script = [call('work'), { stop: 'unknown' }];
  const work = tool('work', { compensate: () => work.ran.push('undoing') && undone() });
  const { run, finish } = await rig.start(agent(script, { tools: [work], compensate: true }));
  await until(() => work.ran.includes('undoing'));
  await run.replan();
  await run.cancel();
  undone.release();
  expect((await finish()).turns).toBe(2);
});

test.each([
  ['a follow-up', {}, (run) => run.send('More.').then(() => run), 'Old.'],
  ["followUps: 'latest'", { followUps: 'latest' }, (run) => run.send('More.').then(() => run), 'New.'],
  ['a fork', {}, (run) => run.fork({ turn: 0 }), 'Old.'],
  ['a fork with replan', {}, (run) => run.fork({ turn: 0, replan: true }), 'New.'],
])('after a deploy, %s has the instructions of its plan', async (_, more, act, instructions) => {
  const { run, deploy } = await rig.start(agent([done], { instructions: 'Old.', ...more }));
  await run.result();
  const next = agent([done], { instructions: 'New.', ...more });
  await deploy(next);
  await (await act(run)).result();
  expect(next.model.requests[0].instructions).toBe(instructions);
});

test('a routed run finds only tools of its plan, and a new plan routes for the latest message', async () => {
  const routed = (script, ...tools) => agent(script, { routing: { k: 1 }, tools: [tool('invoice'), ...tools] });
  const { run, deploy } = await rig.start(routed([done]), { task: 'invoice' });
  await run.result();
  const next = routed(
    [call('find_tools', { query: 'weather' }), done, done],
    tool('weather', { description: 'Gives the weather forecast.' }),
  );
  await deploy(next);
  await run.send('Hm.');
  await run.result();
  expect(next.read()[0].loaded).not.toContain('weather');
  await run.send('What is the weather forecast?', { replan: true });
  await run.result();
  expect(names(next.model.requests[2])).toEqual(['weather', 'read_result', 'find_tools']);
});

test('under an old plan, a tool that has become run-once runs once, and has its key', async () => {
  const { run, deploy, client } = await rig.start(agent([done], { tools: [tool('pay', { retry: quick })] }));
  await run.result();
  const once = tool('pay', { effect: 'once', key: () => 'k', retry: quick, run: () => fail('Lost.') });
  const next = agent([call('pay'), call('pay', { n: 1 }), done], { tools: [once] });
  await deploy(next);
  await run.send('Pay.');
  await run.result();
  expect([codes(next.read()), once.ran.length]).toEqual([['OUTCOME_UNKNOWN', 'OUTCOME_UNKNOWN'], 1]);
  expect(await historiesOf(client, run.id)).toHaveLength(2);
});

test('a call that is being retried when its tool becomes run-once is not made again', async () => {
  let failed: () => void;
  const hasFailed = new Promise<void>((resolve) => (failed = resolve));
  const before = tool('pay', { retry: { initialInterval: '4s' }, run: () => failed() ?? fail('Lost.') });
  const { run, deploy } = await rig.start(agent([call('pay')], { tools: [before] }));
  await hasFailed;
  const next = agent([done], { tools: [tool('pay', { effect: 'once' })] });
  await deploy(next);
  await run.result();
  expect([codes(next.read()), next.tools[0].ran]).toEqual([['OUTCOME_UNKNOWN'], []]);
});
