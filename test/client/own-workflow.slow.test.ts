import { execFile, spawn } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ModelError } from 'perdure';
import { scriptedModel } from 'perdure/testing';
import { triage } from '../../examples/workflow/perdure.config';
import { hang, useRig } from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
const root = join(__dirname, '../..');
const script = (name) => [join(root, 'node_modules/.bin/jiti'), join(root, 'examples/workflow', name)];

test("the example's workflow uses an agent's answer, outlives its failure, and takes it along when cancelled", async () => {
  const options = { cwd: root, env: { TEMPORAL_ADDRESS: rig.address } };
  const worker = spawn(process.execPath, script('worker.ts'), { ...options, stdio: ['ignore', 'pipe', 'ignore'] });
  let printed = '';
  worker.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  try {
    const replies = {
      'Charged twice.': () => ({ text: '{"team":"billing"}' }),
      'Breaks.': () => ({ error: new ModelError('The key is wrong.', { retryable: false }) }),
      'Hangs.': hang,
    };
    const model = scriptedModel(({ messages }) => replies[messages[0].text]());
    const { run, client } = await rig.start(triage, { model, task: 'Charged twice.' });
    const { taskQueue } = await run.describe();
    const route = (id, text) =>
      client.temporal.workflow.start('routeTicket', {
        workflowId: id,
        taskQueue: 'tickets',
        args: [{ id, text }, taskQueue],
      });

    const started = await promisify(execFile)(
      process.execPath,
      [...script('start.ts'), 'Charged twice.', taskQueue],
      options,
    );
    expect(started.stdout).toBe('billing\n');
    await expect((await route('blank', ' ')).result()).rejects.toMatchObject({ cause: { type: 'InvalidRun' } });

    const cancelled = await route('hangs', 'Hangs.');
    await until(() => model.requests.some(({ messages }) => messages[0].text === 'Hangs.'));
    await cancelled.cancel();
    await expect(cancelled.result()).rejects.toMatchObject({ cause: { name: 'CancelledFailure' } });
    expect(await client.get('triage-hangs').describe()).toMatchObject({
      agent: 'triage',
      task: 'Hangs.',
      status: 'cancelled',
    });

    expect(await (await route('breaks', 'Breaks.')).result()).toBe('front-desk');
    await until(() => printed.includes('front-desk'));
    expect(printed.match(/goes to .*/g)).toEqual(['goes to billing.', 'goes to front-desk.']);
  } finally {
    worker.kill('SIGKILL');
  }
});
