import { until } from '../support/until';
import { add, call, expectRefusal, task, useProject } from './support';

const project = useProject();

test('the temporary worker of a reading command leaves an open run unharmed', async () => {
  const { client } = project;
  // The reply lands as the worker drains, so the workflow task that checks its call is left for whoever comes next.
  let release: () => void;
  const replies = project.api.script('scripted', async ({ turn }) => {
    if (turn === 0) await new Promise<void>((resolve) => (release = resolve));
    return [call('pay', { cents: 5 }), add][turn] ?? { text: 'Done.' };
  });
  const run = await client.start('helper', { id: 'open', task: 'Add and pay' });
  const first = await project.worker();
  await until(() => release);
  const drained = first.kill('SIGTERM');
  await first.says('"DRAINING"|"STOPPING"');
  release();
  expect((await drained).code).toBe(0);

  expect((await project.cli('transcript', 'open')).stdout).toBe(
    'User\n  Add and pay\nModel, turn 1\n  → pay {"cents":5}\n',
  );
  const { pendingActivities } = (await client.temporal.workflow.getHandle('open').describe()).raw;
  expect(pendingActivities).toMatchObject([
    { activityType: { name: 'agent:check' }, attempt: 1, lastStartedTime: null },
  ]);

  const second = await project.worker();
  const { id } = await until(async () => (await run.approvals())[0]);
  await second.kill('SIGTERM');
  await project.json('approve', 'open', id);
  expect(project.ran('open', 'pay')).toEqual([]);

  expect(await project.cli('run', '--id', 'open')).toMatchObject({
    code: 0,
    stdout: 'Done.\n',
    stderr: expect.not.stringContaining('✗'),
  });
  expect([replies.count, project.ran('open', 'add').length, project.ran('open', 'pay').length]).toEqual([3, 1, 1]);
});

test('a run that does not exist is named plainly', async () => {
  expectRefusal(await project.cli('show', 'nothing', '--address', project.address), /There is no run nothing/);
  expectRefusal(await project.cli('run', '--id', 'nothing'), /no run nothing to pick up/);
});

test('a schedule is added, listed and removed', async () => {
  await project.json('schedule', 'add', 'yearly', task(add), '--cron', '0 9 1 1 *', '--timezone', 'Asia/Tokyo');
  await until(async () => (await project.client.schedules())[0]?.nextRuns.length);
  expect((await project.cli('schedule', 'list')).stdout).toMatch(/yearly +\d{4}-01-01T00:00:00Z/);
  await project.json('schedule', 'remove', 'yearly');
  expectRefusal(await project.cli('schedule', 'remove', 'yearly'), /no schedule yearly/);
});
