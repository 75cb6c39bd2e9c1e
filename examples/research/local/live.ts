// `npm run live [-- --json]`: runs the research agent on a real local model, and kills its worker in mid-run.
// It judges the engine, and not what the model makes of the task.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { createClient, type RunEvent } from 'perdure/client';
import { startServer } from 'perdure/worker';
import { startLocalModel } from '../../../scripts/local-model/start';
import { narrate, sayOn } from '../demo/narrate';
import { exitOnSignals, modelIsAsked, startWorker, workerEnv } from '../demo/workers';

const TASK = 'Search the documents for "refill rate", with top_k 1. Then say in one sentence what you found.';
const CONFIG = join(__dirname, 'perdure.config.ts');

async function live(json: boolean): Promise<boolean> {
  const say = sayOn(json ? process.stderr : process.stdout);
  const [model, server] = await Promise.all([startLocalModel(), startServer()]);
  const id = `live-${randomBytes(4).toString('hex')}`;
  const client = await createClient({ address: server.address, namespace: 'default', tls: false, taskQueue: id });
  const env = workerEnv({ TEMPORAL_ADDRESS: server.address, LOCAL_MODEL: model.name, LOCAL_MODEL_URL: model.baseURL });
  say(`Task: ${TASK}\nWith no GPU, the first turn can take a few minutes.`);
  const run = await client.start('research', { id, task: TASK, limits: { turns: 8 } });

  const workers = [startWorker(CONFIG, id, env)];
  const outcomes: Extract<RunEvent, { type: 'outcome' }>[] = [];
  const follow = async (): Promise<void> => {
    for await (const event of run.events()) {
      narrate(event, say);
      if (event.type !== 'outcome') continue;
      outcomes.push(event);
      const [first, second] = workers;
      if (!first || second || !event.attempts || !(await modelIsAsked(client, id))) continue;
      await first.kill('SIGKILL');
      say(`\nkill -9 ${first.pid}: the worker dies while the model writes. Another takes over.`, 'red');
      workers.push(startWorker(CONFIG, id, env));
    }
  };
  await Promise.race([follow(), workers[0]?.failed]);
  const { status, reason, usage } = await run.result();
  await Promise.all([workers.at(-1)?.kill('SIGTERM'), client.close(), model.stop()]);
  await server.stop();

  // The workers' logs are a witness apart from the run's own record.
  const logs = (await Promise.all(workers.map(({ log }) => log))).join('');
  const logged = logs.match(/"message":"Tool attempt"/g)?.length ?? 0;
  const recorded = outcomes.reduce((sum, { attempts }) => sum + attempts, 0);
  const kills = workers.length - 1;
  const checks = {
    'A worker was killed after a call had finished': kills === 1,
    [`The run completed${reason ? ` (${reason})` : ''}`]: status === 'completed',
    [`No finished call was repeated: the run records ${recorded} attempts, and the workers made ${logged}`]:
      logged === recorded,
  };
  say('\nChecks', 'bold');
  for (const [claim, holds] of Object.entries(checks))
    say(`  ${holds ? '✓' : '✗ NOT SO:'} ${claim}`, holds ? 'green' : 'red');
  if (json) console.log(JSON.stringify({ model: model.name, status, toolCalls: usage.toolCalls, kills }));
  return Object.values(checks).every(Boolean);
}

exitOnSignals();
live(parseArgs({ options: { json: { type: 'boolean', default: false } } }).values.json).then(
  (passed) => process.exit(passed ? 0 : 1),
  (error: Error) => {
    console.error(error.message);
    process.exit(1);
  },
);
