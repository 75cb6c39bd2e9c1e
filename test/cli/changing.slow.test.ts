import { readFileSync } from 'node:fs';
import { freePort } from '../../worker/server/ports';
import { start, tempFolder } from '../server/support';
import { until } from '../support/until';
import { call, expectRefusal, Project, task, useProject } from './support';

const project = useProject();

test('replan moves the open runs of an agent, and show and list say what they wait on', async () => {
  const first = await project.worker();
  const run = await project.client.start('helper', { id: 'open', task: task(call('pay', { cents: 5 })) });
  const { id } = await until(async () => (await run.approvals())[0]);
  expect((await project.cli('show', 'open')).stdout).toMatch(/Waits on +approval pay since \d{4}-/);
  expect((await project.cli('list')).stdout).toMatch(/open +helper +waiting .* approval pay since \d{4}-/);
  await first.kill('SIGTERM');

  const config = readFileSync(project.path('perdure.config.mjs'), 'utf8');
  project.write({ 'perdure.config.mjs': config.replace("name: 'helper',", "$& instructions: 'New.',") });
  await project.worker();
  expect(await project.json('replan', '--agent', 'helper')).toEqual({ runs: ['open'] });
  await run.approve(id);
  expect((await project.cli('watch', 'open')).stdout).toContain('The run has a new plan, with scripted.');
  expect((await project.cli('replan')).code).toBe(2);
  expect(await project.json('replan', 'open')).toMatchObject({ id: 'open' });
});

test('run and call show a stack, and a person settles the outcome with no worker', async () => {
  const { stderr } = await project.cli('run', task(call('lossy')), '--id', 'lost');
  expect(stderr).toMatch(/A tool threw: lossy: The line went dead\.\n +at .*perdure\.config\.mjs/);
  expect((await project.cli('call', 'lossy')).stderr).toMatch(
    /lossy threw in run, attempt 1: .*\n +at .*perdure\.config\.mjs/,
  );

  const [{ id }] = await project.json('unknown', 'lost');
  expect((await project.cli('unknown', 'lost')).stdout).toContain(`perdure reconcile lost ${id} --not-applied`);
  expect((await project.cli('reconcile', 'lost', id)).code).toBe(2);
  await project.json('reconcile', 'lost', id, '--applied', '--result', '"sent"', '--by', 'finance');
  expect((await project.cli('run', '--id', 'lost')).code).toBe(0);
  expect((await project.cli('watch', 'lost')).stdout).toContain('lossy took effect, says finance');
  expectRefusal(await project.cli('reconcile', 'lost', id, '--not-applied'), /no unknown outcome/);
});

test("no temporary worker polls a server that is not this folder's", async () => {
  await project.json('start', 'Hello.', '--id', 'unserved', '--task-queue', 'unpolled');
  expectRefusal(await new Project().cli('show', 'unserved', '--address', project.address), /Only a worker can answer/);
});

test('a worker can wait for its server', async () => {
  const port = await freePort();
  const worker = project.spawn('worker', '--address', `127.0.0.1:${port}`, '--wait', '2m');
  await worker.says('Waiting for up to 120 s');
  await start({ dir: tempFolder(), port, ui: false });
  await worker.says('"RUNNING"');
  expect((await worker.kill('SIGTERM')).code).toBe(0);
});

test('init writes a config for a local server', async () => {
  const fresh = new Project();
  await fresh.json('init', '--local', project.api.env.OPENAI_BASE_URL, '--model', "it's local");
  project.api.script("it's local", [call('days_between', { from: '2030-01-01', to: '2030-01-03' }), { text: 'Two.' }]);
  expect(await fresh.cli('run', 'How long?', '--address', project.address)).toMatchObject({
    code: 0,
    stdout: 'Two.\n',
  });
});
