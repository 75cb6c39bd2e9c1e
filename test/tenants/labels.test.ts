import { agentTool } from 'perdure';
import { agent, call, collect, done, fail, tool, useRig } from '../support/runs';
import { until } from '../support/until';

const HOSTILE = `x' OR PerdureAgent != "" \\ ♡ ${'é'.repeat(100)}`;

describe.each([true, false])('with search attributes: %s', (searchAttributes) => {
  const rig = useRig({ searchAttributes });
  const ids = async (client, filter) => (await collect(client.list(filter))).map(({ id }) => id).sort();

  test('labels find a run, its sub-agents, follow-ups and forks, and no other', async () => {
    const tokens = { input: 7, output: 3 };
    const helper = agent(() => ({ ...done, tokens }), { name: 'helper' });
    const top = agent(({ turn }) => (turn === 1 ? call('helper', { task: 'Go.' }) : done), {
      tools: [agentTool(helper)],
    });
    const labels = { tenant: HOSTILE, "it's": 'A=b' };
    const { run, client } = await rig.start(top, { id: 'a', labels });
    await run.result();
    await run.send('More.');
    await run.result();
    await (await run.fork({ id: 'b', turn: 2 })).result();
    await (await client.start('helper', { id: 'c', task: 'Go.', labels: { tenant: 'x', "it's": 'a=b' } })).result();
    await (await client.start('helper', { id: 'd', task: 'Go.' })).result();
    await until(async () => (await ids(client, { status: 'completed' })).length === 5);
    expect(await ids(client, { labels: { tenant: HOSTILE } })).toEqual(['a', 'a/1.1', 'b']);
    expect(await ids(client, { labels: { "it's": 'a=b' } })).toEqual(['c']);
    expect(await ids(client, { labels, agent: 'helper' })).toEqual(['a/1.1']);
    expect(await run.describe()).toMatchObject({ labels, turns: 3, usage: { inputTokens: 7, toolCalls: 1 } });
    expect(() => client.list({ labels: { tenant: undefined } })).toThrow('must be text');
    const narrowed = client.temporal.workflow.count("PerdureLabels = 'tenant=x'").then(
      ({ count }) => count,
      () => 'none',
    );
    expect(await narrowed).toBe(searchAttributes ? 1 : 'none');
  });

  test('a filter on status gives a run as it is now', async () => {
    const script = [call('absent'), done];
    const { run, client } = await rig.start(
      agent(script, { name: 'once', onInvalidCall: 'fail', tools: [tool('t', { run: fail })] }),
    );
    await until(async () => (await ids(client, { agent: 'once', status: 'failed' })).length);
    await run.send('Again.');
    await until(async () => (await ids(client, { agent: 'once', status: 'completed' })).length);
    expect(await ids(client, { agent: 'once', status: 'failed' })).toEqual([]);
  });
});
