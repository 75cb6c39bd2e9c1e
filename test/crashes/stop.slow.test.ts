import { setTimeout as sleep } from 'node:timers/promises';
import { codes, collect, done, hang, nextApproval } from '../support/runs';
import { until } from '../support/until';
import { hangsFirst, held, use, useStage } from './stage';

const stage = useStage();

test('SIGTERM lets a call finish, and what outlasts the grace period is retried and never cancelled', async () => {
  const { fleet, play } = stage;
  const stopping = fleet.addWorker();
  await stopping.ready;
  const receipt = held('sent');
  const drained = await play('plain', 'drained', [use('send', 'a'), done], { 'send a': [receipt] });
  const slow = await play('plain', 'slow', [use('work', 'a'), done], { 'work a': [hang] });
  const once = await play('plain', 'once', [use('send', 'a'), done], { 'send a': [hang] });
  const thinking = await play('plain', 'thinking', [hangsFirst(done)]);
  await Promise.all([drained.reaches('send a'), slow.reaches('work a'), once.reaches('send a')]);
  await until(() => thinking.requests.length);

  stopping.signal('SIGTERM');
  fleet.addWorker();
  await sleep(1000);
  receipt.release();
  expect(await stopping.exited).toBe(0);

  for (const { run } of [drained, slow, once, thinking]) expect((await run.result()).status).toBe('completed');
  expect([drained.visited(), drained.read()]).toEqual([['send a'], ['sent']]);
  expect([slow.visits.map(({ attempt }) => attempt), slow.read()]).toEqual([[1, 2], ['ok']]);
  expect([once.visited(), codes(once.read())]).toEqual([['send a'], ['OUTCOME_UNKNOWN']]);
  expect(thinking.turnsAsked()).toEqual([1, 1]);
});

test('a killed server loses nothing, while result() and events() wait for it', async () => {
  const { fleet, play } = stage;
  await ([...fleet.workers.values()][0] ?? fleet.addWorker()).ready;
  const receipt = held('sent');
  const busy = await play('plain', 'busy', [use('work', 'first'), use('pay', 'a'), use('pay', 'a'), done], {
    'pay a': [receipt],
    // Asked only if the server is away for longer than the heartbeat timeout.
    'pay.reconcile a': [() => ({ applied: true, result: 'sent' })],
  });
  const waiting = await play('plain', 'waiting', [use('gate', 'a'), done]);
  const result = busy.run.result();
  const events = collect(busy.run.events());
  const approval = await nextApproval(waiting.run);
  await busy.reaches('pay a');

  await fleet.killServer();
  receipt.release();
  await sleep(2000);
  await fleet.restartServer();

  expect(await result).toMatchObject({ status: 'completed', turns: 4 });
  expect(busy.visited().filter((place) => !place.includes('reconcile'))).toEqual(['work first', 'pay a']);
  expect(busy.read()).toEqual(['ok', 'sent', 'sent']);
  expect(busy.turnsAsked()).toEqual([1, 2, 3, 4]);
  const recorded = (await events).filter(({ seq }) => seq).map(({ type }) => type);
  expect(recorded).toEqual(['message', ...Array(3).fill(['reply', 'call', 'outcome']).flat(), 'reply', 'end']);

  await waiting.run.approve(approval.id);
  expect((await waiting.run.result()).status).toBe('completed');
  expect(waiting.visited()).toEqual(['gate a']);
});
