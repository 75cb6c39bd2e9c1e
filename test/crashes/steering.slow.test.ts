// Every run here rolls over at each turn, and loses its worker in the middle of one.
import { codes, collect, done, hang, historiesOf, nextApproval } from '../support/runs';
import { use, useStage } from './stage';

const stage = useStage();
const parts = {};
const before = {};

beforeAll(async () => {
  const { fleet, play, cast } = stage;
  const doomed = fleet.addWorker();
  await doomed.ready;
  const start = async (name, agent, steps, options = {}, stuck = [hang]) => {
    const script = [use('pay', 'first'), use('work', 'stuck'), ...steps];
    parts[name] = await play(agent, name, script, { 'work stuck': stuck }, options);
  };
  const more = use('work', 'more');
  await start('send', 'rolling', [more, done]);
  // The next worker may take up the queued retry before it reads the cancel.
  await start('cancel', 'rolling', [done], {}, [hang, hang]);
  await start('fork', 'rolling', [use('pay', 'first'), done]);
  await start('limits', 'rolling', [more, use('work', 'last'), done], { limits: { turns: 2 } });
  await start('output', 'typed', [{ text: '{"total":"many"}' }, { text: '{"total":3}' }]);
  await start('context', 'rolling', [more, done], { context: { tenant: 'tenant-7' } });
  await start('events', 'rolling', [more, done]);
  const stuck = Object.values(parts);
  before.events = collect(parts.events.run.events());

  parts.approval = await play('rolling', 'approval', [use('work', 'first'), use('gate', 'a'), more, done]);
  const delegation = { calls: [{ name: 'rolling', input: { task: 'boss/2.1' } }] };
  parts.child = cast('boss/2.1', [use('pay', 'shared'), use('gate', 'a'), use('pay', 'shared'), { text: 'Paid.' }]);
  parts.boss = await play('boss', 'boss', [use('work', 'first'), delegation, use('pay', 'shared'), done]);

  await Promise.all(stuck.map((part) => part.reaches('work stuck')));
  before.approval = await nextApproval(parts.approval.run);
  before.childApproval = await nextApproval(parts.boss.run);
  await parts.send.run.send('Sent before the kill.');
  await doomed.kill();
  await parts.send.run.send('Sent with no worker.');
  await parts.cancel.run.cancel();
  await parts.limits.run.raiseLimits({ turns: 4 });
  await fleet.addWorker().ready;
});

async function ended(name, expected) {
  const { run } = parts[name];
  expect(await run.result()).toMatchObject(expected);
  expect((await historiesOf(stage.fleet.client, run.id)).length).toBeGreaterThan(1);
  return parts[name];
}

test('an approval stays pending under its id, and can be given with an edit', async () => {
  const { run } = parts.approval;
  expect(await run.approvals()).toEqual([before.approval]);
  await run.approve(before.approval.id, { input: { id: 'edited' } });
  const { visited } = await ended('approval', { status: 'completed' });
  expect(visited()).toEqual(['work first', 'gate edited', 'work more']);
});

test("a sub-agent goes on, with its approval on the root and the root's keys", async () => {
  const { boss, child } = parts;
  expect(await boss.run.approvals()).toEqual([before.childApproval]);
  await boss.run.approve(before.childApproval.id);
  await ended('boss', { status: 'completed' });
  expect(boss.read()).toEqual(['ok', 'Paid.', 'ok']);
  expect([boss.visited(), child.visited()]).toEqual([['work first'], ['pay shared', 'gate a']]);
  expect(child.turnsAsked()).toEqual([1, 2, 3, 4]);
});

test('messages arrive once each, in order', async () => {
  const { requests } = await ended('send', { status: 'completed' });
  expect(requests.at(-1).said).toEqual(['send', 'Sent before the kill.', 'Sent with no worker.']);
});

test('a cancel sent with no worker ends the run, and leaves a conversation that can go on', async () => {
  const { run, read } = await ended('cancel', { status: 'cancelled', turns: 2 });
  await run.send('Go on.');
  expect((await run.result()).status).toBe('completed');
  expect(read()[1]).toMatchObject({ error: 'CANCELLED', effect: 'unknown' });
});

test('a fork from before the kill repeats no once effect', async () => {
  const { run, visited, requests } = await ended('fork', { status: 'completed' });
  const fork = await run.fork({ turn: 2, message: 'Forked.' });
  expect(await fork.result()).toMatchObject({ status: 'completed', turns: 4, usage: { toolCalls: 0 } });
  expect(requests.at(-1).said).toEqual(['fork', 'Forked.']);
  expect(visited()).toEqual(['pay first', 'work stuck', 'work stuck']);
});

test('a raised limit holds, and can be raised again', async () => {
  const { run, turnsAsked } = await ended('limits', { status: 'limit_reached', turns: 4 });
  await run.raiseLimits({ turns: 5 });
  expect(await run.result()).toMatchObject({ status: 'completed', turns: 5 });
  expect(turnsAsked()).toEqual([1, 2, 3, 4, 5]);
});

test('the answer is still held to its schema', async () => {
  await ended('output', { status: 'completed', output: { total: 3 }, turns: 4 });
});

test('the context reaches every attempt, and never the model', async () => {
  const { visits, requests, read } = await ended('context', { status: 'completed' });
  expect(visits.map(({ context }) => context)).toEqual(Array(4).fill({ tenant: 'tenant-7' }));
  expect(JSON.stringify(requests)).not.toContain('tenant-7');
  expect(codes(read())).toEqual(['ok', 'ok', 'ok']);
});

test('a follower sees each event once, and can resume from a cursor', async () => {
  const { run } = await ended('events', { status: 'completed' });
  const seen = (await before.events).filter(({ seq }) => seq);
  expect(seen.map(({ seq }) => seq)).toEqual(Array.from({ length: 12 }, (_, index) => index + 1));
  expect(seen.at(-1).type).toBe('end');
  expect(await collect(run.events({ after: seen[3].cursor }))).toEqual(seen.slice(4));
});
