import { until } from '../support/until';
import { call, Project, task, useProject } from './support';

const project = useProject();

test('a worker at TEMPORAL_ADDRESS logs JSON, outlives a stray rejection, and drains on SIGTERM', async () => {
  const remote = new Project().withAgents('agents.mjs');
  Object.assign(remote.env, project.env, { TEMPORAL_ADDRESS: project.address });
  const worker = await remote.worker(
    '--config',
    'agents.mjs',
    '--task-queue',
    'far',
    '--health-port',
    '0',
    '--grace',
    '1m',
  );
  const [, health] = await worker.says(/"health":"([^"]+)"/);
  await project.json('start', task(call('sloppy'), call('gate', { file: 'go' })), '--id', 'far', '--task-queue', 'far');
  await until(() => remote.ran('far', 'gate').length);
  expect((await fetch(`${health}/readyz`)).status).toBe(200);

  const stopped = worker.kill('SIGTERM');
  await worker.says('"STOPPING"');
  remote.write({ go: '' });
  const { code, stderr } = await stopped;
  expect(code).toBe(0);
  const lines = stderr
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines).toContainEqual(expect.objectContaining({ level: 'error', error: 'nobody awaited this' }));

  // The call finished in the draining worker, so the next one has only the answer to get.
  expect((await project.cli('run', '--id', 'far')).stdout).toBe('Heard: open\n');
  expect(project.ran('far', 'gate')).toEqual([]);
});
