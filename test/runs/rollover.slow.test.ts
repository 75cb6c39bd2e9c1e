import { agent, call, collect, done, historiesOf, nextApproval, noise, scheduled, tool, useRig } from '../support/runs';
import { until } from '../support/until';

const rig = useRig();

async function outliveClosedExecutions(size, leastCopies) {
  const tools = [tool('page', { run: ({ n }) => noise(n, size) }), tool('gate', { needsApproval: true })];
  const script = ({ turn }) => (turn <= 5 ? call('page', { n: turn }) : turn === 6 ? call('gate') : done);
  const release = () => agent(script, { tools, rollover: { events: 1 }, inlineBytes: 500_000 });
  const { run, finish, client, deploy } = await rig.start(release(), { context: { tenant: 't' } });
  const approval = await nextApproval(run);

  const histories = await historiesOf(client, run.id);
  expect(histories.length).toBeGreaterThan(1);
  expect(Math.sign(scheduled(histories).filter(({ activityType }) => activityType.name === 'agent:copy').length)).toBe(
    leastCopies,
  );
  const { workflowService, workflow } = client.temporal;
  const deletions = histories.slice(1).map(async ({ events }) => {
    const runId = events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
    await workflowService.deleteWorkflowExecution({
      namespace: 'default',
      workflowExecution: { workflowId: run.id, runId },
    });
    await until(() =>
      workflow
        .getHandle(run.id, runId)
        .describe()
        .then(
          () => false,
          () => true,
        ),
    );
  });
  await Promise.all(deletions);

  const second = release();
  await deploy(second);
  await run.approve(approval.id);
  expect(await finish()).toMatchObject({ status: 'completed', turns: 7, usage: { toolCalls: 6 } });
  expect(second.read()).toEqual([...[1, 2, 3, 4, 5].map((n) => noise(n, size)), 'ok']);
  expect(tools[1].ran[0].context).toEqual({ tenant: 't' });
  expect((await collect(run.events()))[0].type).toBe('gap');
  expect(await run.describe()).toMatchObject({ agent: 'agent', task: 'Go.', status: 'completed' });
}

// Both at once, since the server takes up to half a minute to delete an execution.
test('a rollover carries everything, inline or by pages, and then needs no closed execution', async () => {
  await Promise.all([outliveClosedExecutions(100, 0), outliveClosedExecutions(450_000, 1)]);
});
