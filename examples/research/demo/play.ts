import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { createClient, type RunEvent } from 'perdure/client';
import { startServer } from 'perdure/worker';
import { startMailServer } from '../mail-server';
import { checkOutcome } from './check-outcome';
import { narrate, say } from './narrate';
import { modelIsAsked, startWorker, type WorkerProcess, workerEnv } from './workers';

const TASK = `Find out how our rate limiter works, compute the refill rate for 1,000
requests a minute, and email it to the US customer who joined after 2025-01-01.`;

const CONFIG = join(__dirname, 'perdure.config.ts');

/** The turn whose reply the first worker is writing when it is killed. */
const FATAL_TURN = 5;

/** Plays the demo, and resolves to whether everything happened as it should. */
export async function playDemo(): Promise<boolean> {
  say('Perdure demo', 'bold');
  say('The model is SCRIPTED: no AI is asked, and no key is needed.', 'yellow');
  say('Temporal, the four tools and the crash are real. No mail leaves this machine.');
  say(`\nTask: ${TASK}\n`);

  const server = await startServer();
  const mail = await startMailServer({ refuseFirst: true });
  const id = `demo-${randomBytes(4).toString('hex')}`;
  // On a queue of its own, no other worker takes a part in the run.
  const client = await createClient({ address: server.address, namespace: 'default', tls: false, taskQueue: id });
  const env = workerEnv({ TEMPORAL_ADDRESS: server.address, RESEARCH_SMTP_URL: mail.url });

  const run = await client.start('research', { id, task: TASK });
  const events: RunEvent[] = [];
  const follow = async (until?: (event: RunEvent) => boolean): Promise<void> => {
    for await (const event of run.events({ after: events.at(-1)?.cursor })) {
      events.push(event);
      if (event.type === 'outcome' && event.tool === 'send_email')
        for (const reply of mail.refusals) say(`  ↻ The mail server answered "${reply}", so it is retried.`, 'yellow');
      narrate(event, say);
      if (until?.(event)) return;
    }
  };
  const whileAlive = (worker: WorkerProcess, work: Promise<unknown>) => Promise.race([work, worker.failed]);

  const first = startWorker(CONFIG, id, { ...env, DEMO_STALL: '1' });
  say(`Worker ${first.pid} is starting.`, 'cyan');
  await whileAlive(
    first,
    follow((event) => event.type === 'outcome' && event.turn === FATAL_TURN - 1),
  );
  await whileAlive(first, modelIsAsked(client, id));
  await first.kill('SIGKILL');
  say(`\nkill -9 ${first.pid}: the worker dies while it waits for turn ${FATAL_TURN}.`, 'red');

  const second = startWorker(CONFIG, id, env);
  say(`Worker ${second.pid} is starting. It knows only what Temporal has recorded.`, 'cyan');
  await whileAlive(second, follow());
  const passed = await checkOutcome(await run.result(), events, mail.received);

  say("\nTo see this run in Temporal's UI, start `npm run dev` and open", 'bold');
  say(`  ${server.uiUrl}/namespaces/default/workflows/${id}`);
  say('To give a task to a real model on this machine, with no key, run', 'bold');
  say('  npm start -- --local "Search the documents for the refill rate."');
  say('For Claude, set ANTHROPIC_API_KEY and leave out --local.');
  await Promise.all([second.kill('SIGTERM'), mail.close(), client.close()]);
  await server.stop();
  return passed;
}
