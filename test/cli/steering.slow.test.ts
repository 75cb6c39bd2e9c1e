import { until } from '../support/until';
import { add, call, expectRefusal, task, useProject } from './support';

const project = useProject();

async function executions(id) {
  const statuses = [];
  for await (const { status } of project.client.temporal.workflow.list({ query: `WorkflowId = '${id}'` }))
    statuses.push(status.name);
  return statuses;
}

test('approve, send, cancel, raise and fork work across a rollover and a killed worker', async () => {
  const { client } = project;
  const pay = call('pay', { cents: 5 });
  const started = await project.cli('start', task(add, add, add, pay, add), '--id', 'paying');
  expect(started).toMatchObject({
    code: 0,
    stdout: 'paying\n',
    stderr: expect.stringContaining('No worker polls the task queue perdure'),
  });
  await client.start('helper', { id: 'doomed', task: task(add, add, add, pay) });
  await client.start('helper', { id: 'short', task: task(add, add, add, add), limits: { turns: 3 } });
  const first = await project.worker();
  const watcher = project.spawn('watch', 'paying', '--json');
  const [approval] = await until(async () => {
    const all = await client.approvals();
    return all.length === 2 && all.filter(({ run }) => run === 'paying');
  });
  expect((await project.cli('result', 'short')).code).toBe(4);
  await watcher.says('"type":"approval"');
  for (const id of ['paying', 'doomed', 'short']) expect(await executions(id)).toContain('CONTINUED_AS_NEW');
  await first.kill('SIGKILL');

  // With no worker alive.
  expect(await project.json('approvals')).toContainEqual(approval);
  await project.json('send', 'paying', 'Be brief');
  await project.json('cancel', 'doomed');
  await project.json('raise', 'short', '--turns', '9');

  await project.worker();
  await project.json('approve', 'paying', approval.id, '--input', '{"cents":4}', '--by', 'finance');
  expect(await project.cli('result', 'paying')).toMatchObject({ code: 0, stdout: 'Heard: Be brief\n' });
  expectRefusal(await project.cli('deny', 'paying', approval.id), /not pending/);
  expect((await project.cli('result', 'doomed')).code).toBe(7);
  expect(await client.get('short').result()).toMatchObject({ status: 'completed', turns: 5 });
  expect(project.ran('paying', 'pay').map(({ args }) => args)).toEqual([{ cents: 4 }]);
  expect(project.ran('doomed', 'pay')).toEqual([]);

  const fork = await project.json('fork', 'paying', '--turn', '4', '--message', 'Once more');
  expect(await client.get(fork.id).result()).toMatchObject({ status: 'completed', text: 'Heard: Once more' });
  expect(project.ran(fork.id, 'pay')).toEqual([]);

  const lost = await client.start('helper', { task: task(...[1, 2, 3, 4].map((n) => call('ghost', { n }))) });
  await lost.result();
  expect((await lost.transcript()).at(-2).error.error).toBe('CORRECTIONS_EXHAUSTED');
  expect((await project.json('stats')).rewriteFirst.why).toContain('4 calls to it, and it does not exist');

  const parse = ({ stdout }) =>
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .filter(({ seq }) => seq);
  const events = parse(await watcher.done);
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
  expect(events).toContainEqual(expect.objectContaining({ type: 'decision', approved: true, by: 'finance' }));
  expect(events.at(-1)).toMatchObject({ type: 'end', status: 'completed' });
  expect(parse(await project.cli('watch', 'paying', '--json', '--after', events[2].cursor))).toEqual(events.slice(3));
});
