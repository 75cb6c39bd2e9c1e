import { agentTool } from 'perdure';
import { createClient } from 'perdure/client';
import { askTool, sleepTool } from 'perdure/tools';
import { agent, call, calls, codes, collect, done, eventsOf, nextWait, tool, useRig } from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
const ask = call('ask_user', { question: 'Which size?', choices: ['small', 'large'] });
const nap = call('sleep', { seconds: 90 * 86_400 });
const tools = [askTool(), sleepTool(), tool('gate', { needsApproval: true })];

test('a question takes only its choices, and survives a deploy and a replan', async () => {
  const { run, deploy } = await rig.start(agent([ask], { tools }));
  const { id } = await nextWait(run, 'question');
  await expect(run.answer(id, 'huge')).rejects.toMatchObject({
    code: 'ANSWER_REFUSED',
    message: expect.stringContaining('"small"'),
  });
  await expect(run.approve(id)).rejects.toThrow('no approval');
  const next = agent([done], { tools, instructions: 'New.' });
  await deploy(next);
  await run.replan();
  expect((await run.progress()).waitingOn).toMatchObject([{ kind: 'question', name: 'ask_user' }]);
  await run.answer(id, ' Large', { by: 'support' });
  await run.result();
  expect(next.read()).toEqual([{ answer: 'large' }]);
  expect(await eventsOf(run, 'resume')).toMatchObject([{ id, how: 'answered', by: 'support' }]);
  await expect(run.answer(id, 'small')).rejects.toThrow('has ended');
});

test('a message is the answer to a question, once, and wakes a sleep', async () => {
  const asker = agent([ask, nap, done], { tools });
  const { run, finish } = await rig.start(asker);
  await nextWait(run, 'question');
  const { cursor } = await run.send('The big one.', { id: 'm1' });
  await nextWait(run, 'sleep');
  await run.send('The big one.', { id: 'm1' });
  await run.send('Wake up.');
  await finish();
  expect(asker.read()).toMatchObject([{ answer: 'The big one.' }, { woken_early: expect.any(String) }]);
  const said = asker.model.requests.at(-1).messages.filter(({ role }) => role === 'user');
  expect(said.map(({ text }) => text)).toEqual(['Go.', 'Wake up.']);
  expect((await collect(run.events({ after: cursor })))[0]).toMatchObject({ type: 'resume', how: 'answered' });
});

test('repeated sleeps are no loop, and a question can time out', async () => {
  const sleeps = Array.from({ length: 6 }, () => call('sleep', { seconds: 0.01 }));
  const sleeper = agent([...sleeps, ask, done], { tools: [sleepTool(), askTool({ answerTimeout: 50 })] });
  await rig.run(sleeper);
  expect(codes(sleeper.read())).toEqual([...sleeps.map(() => 'ok'), 'TIMED_OUT']);
});

test("a sub-agent's waits are listed, announced and ended at its root", async () => {
  const helper = agent([calls(ask, nap), done], { name: 'helper', tools });
  const top = agent([call('helper', { task: 'Ask.' }), done], { tools: [agentTool(helper)] });
  const told = [];
  const onWait = (wait, { context }) => told.push([wait.kind, wait.labels, context]);
  const labels = { tenant: 'sub' };
  const { run, client, finish } = await rig.start(top, { labels, context: { a: 1 }, worker: { onWait } });
  const waits = await until(async () => {
    const page = await client.waits({ labels });
    return page.length === 2 && told.length === 2 && page;
  });
  expect(waits.map(({ run, agent }) => [run, agent])).toEqual([
    [run.id, 'helper'],
    [run.id, 'helper'],
  ]);
  expect(told.sort()).toEqual([
    ['question', labels, { a: 1 }],
    ['sleep', labels, { a: 1 }],
  ]);
  await client.get(`${run.id}/1.1`).answer((await nextWait(run, 'question')).id, 'small');
  await run.expire((await nextWait(run, 'sleep')).id);
  await finish();
  expect(helper.read()).toEqual([{ answer: 'small' }, { slept_seconds: 90 * 86_400 }]);
});

test('the waits of all runs come in pages, with no worker', async () => {
  const labels = { tenant: 'paged' };
  const { run, client } = await rig.start(
    agent(() => call('gate', { n: 1 }), { tools }),
    { labels },
  );
  const others = await Promise.all([1, 2].map(() => client.start('agent', { task: 'Go.', labels })));
  await until(async () => (await client.waits({ labels })).length === 3);
  const address = rig.address;
  await rig.reset();
  const alone = await createClient({ address, namespace: 'default', tls: false });
  const first = await alone.waits({ labels, limit: 2 });
  const second = await alone.waits({ labels, limit: 2, after: first.next });
  expect([first.length, second.length, second.next]).toEqual([2, 1, undefined]);
  expect([...first, ...second].map(({ run }) => run).sort()).toEqual([run, ...others].map(({ id }) => id).sort());
  expect(await alone.get(run.id).waits()).toMatchObject([{ kind: 'approval', input: { n: 1 }, labels }]);
  expect(await alone.waits({ labels, kind: 'sleep' })).toEqual([]);
  await alone.close();
});

test('more waits, or larger ones, than a listing holds are asked of the run', async () => {
  const many = calls(
    call('ask_user', { question: 'Why? '.repeat(1500) }),
    ...Array.from({ length: 104 }, (_, n) => call('gate', { n })),
  );
  const { run } = await rig.start(agent([many], { tools }));
  await until(async () => (await run.waits()).length === 105);
  expect((await nextWait(run, 'question')).input.question).toHaveLength(7500);
});

test('the test kit scripts each kind of wait, and says what a run hangs on', async () => {
  const scripted = agent([call('gate'), call('gate'), ask, nap, done], { tools });
  const waits = [{ approve: { n: 2 } }, { deny: 'No.' }, { answer: 'small' }, { expire: true }];
  const { calls: ran } = await rig.run(scripted, { waits });
  expect(ran[0]).toEqual({ tool: 'gate', input: { n: 2 }, attempt: 1 });
  expect(codes(scripted.read())).toEqual(['ok', 'DENIED', 'ok', 'ok']);
  await expect(rig.run(agent([ask], { tools }))).rejects.toThrow(/ask_user waits for an answer.*waits: \[\{ answer/);
  await expect(rig.run(agent([done]), { waits: [{ approve: true }] })).rejects.toThrow('waited only 0 times');
});
