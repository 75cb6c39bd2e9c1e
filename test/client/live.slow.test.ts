import { randomBytes } from 'node:crypto';
import { Redis } from 'ioredis';
import { encryption, redisChannel } from 'perdure';
import { startRedis } from '../support/redis';
import { agent, call, calls, done, nextApproval, noise, tool, useRig } from '../support/runs';
import { typist } from '../support/typist';
import { until } from '../support/until';

const rig = useRig();

function watch(run, options = {}) {
  const events = [];
  const ended = (async () => {
    for await (const event of run.events(options)) events.push(event);
  })();
  const textOf = (type) =>
    events
      .slice(events.findLastIndex((each) => each.type === 'withdraw') + 1)
      .flatMap((each) => (each.type === type ? each.text : []))
      .join('');
  return {
    events,
    ended,
    textOf,
    sees: (text, type = 'text') => until(() => textOf(type) === text, `${type} ${text.slice(0, 20)}`),
  };
}

test('text, thinking and arguments arrive as they are written, a late watcher gets all so far, and a failed attempt is withdrawn', async () => {
  const model = typist([done], { tools: [tool('look')] });
  const { run } = await rig.start(model.agent, { worker: { fastHeartbeats: false } });
  const early = watch(run);
  await model.ready();
  model.type('Wrong.');
  await early.sees('Wrong.');
  model.end(new Error('Cut.'));
  const watchers = await model.ready();
  const long = noise(1, 20_000);
  watchers.onThinking('Hm.');
  model.type(long);
  watchers.onArguments({ id: 'c1', name: 'look' }, '{"n":');
  await Promise.all([early.sees(long), early.sees('Hm.', 'thinking'), early.sees('{"n":', 'arguments')]);
  const late = watch(run);
  await Promise.all([late.sees(long), late.sees('Hm.', 'thinking')]);
  model.type(' End.');
  model.end({ calls: [{ type: 'call', id: 'c1', name: 'look', input: {} }] });
  await Promise.all([early.ended, late.ended]);
  const before = early.events.findIndex(({ type }) => type === 'reply');
  expect(early.events.filter(({ type }) => type === 'withdraw')).toHaveLength(1);
  expect(
    early.events
      .slice(0, before)
      .flatMap(({ type, text }) => (type === 'text' ? text : []))
      .join(''),
  ).toBe(`Wrong.${long} End.`);
});

test('Redis carries sealed text, and losing it in mid-reply loses nothing', async () => {
  const redis = await startRedis();
  const model = typist();
  const worker = {
    live: redisChannel(redis.url),
    encryption: encryption({ keyId: 'k', keys: { k: randomBytes(32) } }),
  };
  const { run } = await rig.start(model.agent, { worker });
  (await model.ready()).onThinking('Secret.');
  const watcher = watch(run);
  // Heartbeats carry no thinking.
  await watcher.sees('Secret.', 'thinking');
  const direct = new Redis(redis.url);
  const kept = await direct.lrange((await direct.keys('*'))[0], 0, -1);
  direct.disconnect();
  expect([kept.length, `${kept}${Buffer.from(kept[0], 'base64')}`.includes('Secret')]).toEqual([1, false]);

  await redis.kill();
  model.type('One. ');
  await watcher.sees('One. ');
  const again = await startRedis(redis.port);
  const watchers = await model.ready();
  let n = 0;
  await until(() => watchers.onArguments({ id: `c${n++}`, name: 'look' }, '{') ?? watcher.textOf('arguments'));
  model.type('Two.');
  model.end();
  await watcher.ended;
  expect([watcher.textOf('text'), (await run.result()).text]).toEqual(['One. Two.', 'One. Two.']);
  await again.kill();
});

test('watchers share one reader, which asks nothing of a run that waits, and a call that has ended is told at once', async () => {
  const tools = [tool('gate', { needsApproval: true }), tool('look')];
  const { run, client } = await rig.start(agent([calls(call('gate'), call('look')), done], { tools }));
  const watchers = Array.from({ length: 5 }, () => watch(run));
  const { id } = await nextApproval(run);
  await Promise.all(watchers.map(({ sees }) => sees('ok', 'finished')));
  const service = client.temporal.workflowService;
  const describe = jest.spyOn(service, 'describeWorkflowExecution');
  await until(() => describe.mock.calls.length >= 8);
  const query = jest.spyOn(service, 'queryWorkflow');
  await until(() => describe.mock.calls.length >= 11);
  expect(query).not.toHaveBeenCalled();
  await run.approve(id);
  await Promise.all(watchers.map(({ ended }) => ended));
  expect(watchers[4].events.flatMap(({ type, tool }) => (type === 'outcome' ? tool : []))).toEqual(['gate', 'look']);
});
