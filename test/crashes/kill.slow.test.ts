import { calls, codes, done, hang } from '../support/runs';
import { until } from '../support/until';
import { hangsFirst, use, useStage } from './stage';

const stage = useStage();
const parts = {};
const first = use('work', 'first');

beforeAll(async () => {
  const { fleet, play } = stage;
  const doomed = fleet.addWorker();
  await doomed.ready;
  const start = async (name, steps, answers) => {
    parts[name] = await play('plain', name, [first, ...steps, done], answers);
  };
  const payTwice = [use('pay', 'a'), use('pay', 'a')];
  await start('tool', [use('work', 'a')], { 'work a': [hang] });
  await start('model', [hangsFirst(use('work', 'a'))], {});
  await start('unknown', [use('send', 'a'), use('send', 'a')], { 'send a': [hang] });
  await start('applied', payTwice, { 'pay a': [hang], 'pay.reconcile a': [() => ({ applied: true, result: 'paid' })] });
  await start('absent', payTwice, { 'pay a': [hang], 'pay.reconcile a': [() => ({ applied: false })] });
  await start('parallel', [calls(use('send', 'quick'), use('work', 'slow'))], { 'work slow': [hang] });

  await parts.tool.reaches('work a');
  await until(() => parts.model.requests.length === 2);
  await parts.unknown.reaches('send a');
  await parts.applied.reaches('pay a');
  await parts.absent.reaches('pay a');
  await parts.parallel.reaches('work slow');
  await parts.parallel.reaches('send quick');
  await until(async () => (await pending('parallel')).length === 1);
  // A check comes after the reply is recorded and before any tool is scheduled.
  await start('between', [use('checked', 'a')], { 'checked.check a': [doomed.kill, () => false] });
  await doomed.exited;
  fleet.addWorker();
});

const pending = async (id) =>
  (await stage.fleet.client.temporal.workflow.getHandle(id).describe()).raw.pendingActivities;

async function finished(name) {
  expect(await parts[name].run.result()).toMatchObject({ status: 'completed', text: 'Done.' });
  return parts[name];
}

test('a tool that was killed is retried on another worker, under the same idempotency key', async () => {
  const { visited, visits, turnsAsked } = await finished('tool');
  expect(visited()).toEqual(['work first', 'work a', 'work a']);
  expect(visits[2]).toMatchObject({ attempt: 2, idempotencyKey: visits[1].idempotencyKey });
  expect(visits[2].pid).not.toBe(visits[1].pid);
  expect(turnsAsked()).toEqual([1, 2, 3]);
});

test('a model call that was killed is made again with the same prompt, and no other is', async () => {
  const { visited, requests, turnsAsked } = await finished('model');
  expect(turnsAsked()).toEqual([1, 2, 2, 3]);
  expect(requests[2].body).toEqual(requests[1].body);
  expect(visited()).toEqual(['work first', 'work a']);
});

test('a kill between a reply and its tool repeats only the check', async () => {
  const { visited, turnsAsked } = await finished('between');
  expect(turnsAsked()).toEqual([1, 2, 3]);
  expect(visited()).toEqual(['work first', 'checked.check a', 'checked.check a', 'checked a']);
});

test('of parallel calls, the one that had finished is kept', async () => {
  const { visited, read } = await finished('parallel');
  expect(visited().sort()).toEqual(['send quick', 'work first', 'work slow', 'work slow']);
  expect(read()).toEqual(['ok', 'ok', 'ok']);
});

test('a once tool that was killed has an unknown outcome, and asking again does not run it', async () => {
  const { visited, read } = await finished('unknown');
  expect(visited()).toEqual(['work first', 'send a']);
  expect(codes(read())).toEqual(['ok', 'OUTCOME_UNKNOWN', 'OUTCOME_UNKNOWN']);
});

test('where reconcile finds the effect, the model gets its result', async () => {
  const { visited, read } = await finished('applied');
  expect(visited()).toEqual(['work first', 'pay a', 'pay.reconcile a']);
  expect(read()).toEqual(['ok', 'paid', 'paid']);
});

test('where reconcile finds nothing, the tool gets one more attempt', async () => {
  const { visited, visits, read } = await finished('absent');
  expect(visited()).toEqual(['work first', 'pay a', 'pay.reconcile a', 'pay a']);
  expect(visits.slice(1).map(({ attempt }) => attempt)).toEqual([1, 1, 2]);
  expect(read()).toEqual(['ok', 'ok', 'ok']);
});
