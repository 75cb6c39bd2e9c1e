// `npm run support`: three tickets from two shops, on a Temporal server that lasts as long as this program.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { folderStore } from 'perdure';
import { type Client, createClient, type RunEvent, type RunHandle, type RunResult } from 'perdure/client';
import { createWorker, type LogLine, startServer } from 'perdure/worker';
import { narrate, say } from '../research/demo/narrate';
import { confirmRefund, refundRequests } from './payments';
import config from './perdure.config';
import { SHOPS, type Tenant } from './shops';
import { serveWebhook } from './webhook';

/** Plays the customer, who answers a question, and the payment provider, which calls the webhook. */
async function endWait(run: RunHandle, wait: Extract<RunEvent, { type: 'wait' }>, webhook: string): Promise<void> {
  if (wait.kind === 'question') {
    say('  The run waits for an answer. The customer picks "A refund".', 'cyan');
    return run.answer(wait.id, 'A refund', { by: 'customer' });
  }
  say(`  The run waits for the event ${wait.name}. The provider calls the webhook.`, 'cyan');
  for (const request of refundRequests.filter(({ ticket }) => ticket === run.id))
    say(`  POST ${webhook}: ${await confirmRefund(webhook, request)}`, 'cyan');
}

async function playTickets(client: Client, webhook: string): Promise<boolean> {
  const tickets: [Tenant, string][] = [
    ['north', 'Order 1042 arrived broken.'],
    ['north', 'I wrote before about order 1042. Please refund it.'],
    ['south', 'May I have a voucher for order 1042? I paid with 4242 4242 4242 4242.'],
  ];
  const results: [Tenant, RunResult][] = [];
  for (const [index, [tenant, task]] of tickets.entries()) {
    say(`\n── Ticket ${index + 1}, to ${SHOPS[tenant].name}: ${task}`, 'yellow');
    const run = await client.start('support', {
      id: `ticket-${index + 1}`,
      task,
      context: { tenant },
      labels: { tenant },
    });
    for await (const event of run.events()) {
      narrate(event, say);
      if (event.type === 'message' && event.text !== task) say(`  After the guardrail: ${event.text}`, 'cyan');
      if (event.type === 'wait') await endWait(run, event, webhook);
      if (event.type === 'outcome' && event.tool === 'refund' && !event.error && !event.attempts)
        say("  The tool did not run: this is the result of the earlier ticket's refund.", 'cyan');
    }
    results.push([tenant, await run.result()]);
  }

  say(
    `\nTickets that asked for a refund: 2. Refunds that the provider was asked for: ${refundRequests.length}.`,
    'bold',
  );
  for (const [tenant, { id, status, usage }] of results)
    say(`  ${id}  tenant=${tenant}  ${status}  $${usage.dollars?.toFixed(4)} at a made-up price`);
  return refundRequests.length === 1 && results.every(([, { status }]) => status === 'completed');
}

async function main(): Promise<boolean> {
  say('A support desk for two shops', 'bold');
  say('The model is SCRIPTED: no AI is asked, and no key is needed.', 'yellow');
  say('Temporal, the waits and the HTTP request are real. The shops and their payment provider are stand-ins.');

  // A refund's key stands for 90 days, so on a lasting server the demo could refund only once.
  const dir = await mkdtemp(join(tmpdir(), 'perdure-support-'));
  const server = await startServer({ dir, port: 0, ui: false });
  const connection = { address: server.address, namespace: 'default', tls: false };
  const log = ({ level, message }: LogLine): unknown => level === 'error' && console.error(message);
  const worker = await createWorker({ ...config, ...connection, blobs: folderStore(join(dir, 'blobs')), log });
  const client = await createClient(connection);
  const webhook = await serveWebhook(client);
  try {
    // Ctrl-C stops the worker, and so the demo.
    return await Promise.race([playTickets(client, webhook.url), worker.run().then(() => false)]);
  } finally {
    webhook.close();
    await worker.shutdown();
    await server.stop();
    await rm(dir, { recursive: true, force: true });
  }
}

main().then(
  (passed) => process.exit(passed ? 0 : 1),
  (error: Error) => {
    console.error(error.message);
    process.exit(1);
  },
);
