import { agent, call, calls, collect, done, fail, historiesOf, quick, tool, useRig } from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
const recorded = (events) => events.filter(({ seq }) => seq);
const brief = (events) => events.map(({ type, tool }) => (tool ? `${type} ${tool}` : type));

test('events come in order, and resume from any cursor across rollovers and a follow-up', async () => {
  const live = [];
  const afterApproval = () => until(() => live.some(({ type }) => type === 'approval'));
  const tools = [tool('a', { run: afterApproval }), tool('b', { needsApproval: true })];
  const served = agent([calls(call('a'), call('b')), call('a', { n: 'x' }), done, done], {
    tools,
    rollover: { events: 1 },
  });
  const { run, client } = await rig.start(served);
  for await (const event of run.events()) {
    live.push(event);
    if (event.type === 'finished') await run.approve((await run.approvals())[0].id, { by: 'operator' });
  }
  expect(brief(recorded(live))).toEqual([
    ...['message', 'reply', 'call a', 'call b', 'approval b', 'finished a', 'decision b', 'outcome a', 'outcome b'],
    ...['reply', 'call a', 'outcome a', 'reply', 'end'],
  ]);
  expect(recorded(live)[11]).toMatchObject({ turn: 2, error: 'VALIDATION_FAILED', invalidFields: ['n'], attempts: 0 });
  const executions = await historiesOf(client, run.id);
  expect(executions).toHaveLength(3);

  await run.send('More.');
  const more = recorded(await collect(run.events({ after: live.at(-1).cursor })));
  expect(brief(more)).toEqual(['message', 'reply', 'end']);
  const all = [...recorded(live), ...more];
  expect(all.map(({ seq }) => seq)).toEqual(all.map((_, index) => index + 1));
  expect(await collect(run.events())).toEqual(all);
  for (const [index, { cursor }] of all.entries())
    expect(await collect(run.events({ after: cursor }))).toEqual(all.slice(index + 1));

  // As retention would.
  const runId = executions[1].events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
  const workflowExecution = { workflowId: run.id, runId };
  await client.temporal.workflowService.deleteWorkflowExecution({ namespace: 'default', workflowExecution });
  const left = await until(async () => {
    const events = await collect(run.events());
    return events[0].type === 'gap' && events;
  });
  expect(left.slice(1)).toEqual(all.slice(9));
});

test('a retry shows while the call is open, and a watcher can stop at the present or on a signal', async () => {
  let held = true;
  const flaky = tool('flaky', {
    run: (_, { attempt }) => (attempt === 1 ? fail('No route.') : until(() => !held && 'ok')),
    retry: quick,
  });
  const { run, finish } = await rig.start(agent([call('flaky'), done], { tools: [flaky] }));
  const stop = new AbortController();
  const seen = [];
  const watch = async () => {
    for await (const event of run.events({ signal: stop.signal })) {
      seen.push(event);
      if (event.type === 'retry') stop.abort();
    }
  };
  await expect(watch()).rejects.toMatchObject({ name: 'AbortError' });
  expect(seen.at(-1)).toEqual({ type: 'retry', tool: 'flaky', attempt: 1, error: 'No route.', cursor: '3' });
  expect(brief(await collect(run.events({ follow: false })))).toEqual(['message', 'reply', 'call flaky']);
  await expect(collect(run.events({ after: 'latest' }))).rejects.toThrow('"latest" is no cursor');

  held = false;
  await finish();
  expect((await collect(run.events({ after: '3' })))[0]).toMatchObject({ type: 'outcome', attempts: 2, text: 'ok' });
});

test('a run that Temporal terminates still has an end', async () => {
  const { run, client } = await rig.start(agent([call('a')], { tools: [tool('a', { needsApproval: true })] }));
  const seen = [];
  for await (const event of run.events()) {
    seen.push(event);
    if (event.type === 'approval') await client.temporal.workflow.getHandle(run.id).terminate('Enough.');
  }
  expect(seen.at(-1)).toMatchObject({ type: 'end', status: 'cancelled' });
});
