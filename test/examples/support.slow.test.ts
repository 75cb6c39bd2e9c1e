import { join } from 'node:path';
import { type Client, createClient } from 'perdure/client';
import { findTemporalCli } from 'perdure/worker';
import { seed } from '../../examples/support/seed';
import { serveWebhook } from '../../examples/support/webhook';
import { scripts } from '../../package.json';
import { Project, ROOT } from '../cli/support';
import { afterFile } from '../server/support';
import { eventsOf, nextWait } from '../support/runs';
import { until } from '../support/until';

const project = new Project();
beforeAll(async () => {
  project.env.TEMPORAL_CLI = await findTemporalCli({ download: false });
});

test('npm run support asks, waits for its webhook, and refunds once for two tickets', async () => {
  const [program, script] = scripts.support.split(' ').slice(-2);
  const { done } = project.launch(process.execPath, [join(ROOT, 'node_modules/.bin', program), join(ROOT, script)]);
  const { code, stdout, stderr } = await done;
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  const [intro, first, second, third] = stdout.split('── ');
  expect(intro).toContain('SCRIPTED');
  expect(first).toMatch(/waits for an answer.*POST http:\/\/127.0.0.1:\d+\/refunds: 200 delivered.*is re_1042/s);
  expect(second).toMatch(/The tool did not run.*is re_1042/s);
  expect(third).toMatch(/\[card number\].*green tea.*South Teas gives no vouchers.*was asked for: 1\./s);
});

describe('under perdure dev', () => {
  let client: Client;
  beforeAll(async () => {
    const dev = project.spawn('dev', '--config', join(ROOT, 'examples/support/perdure.config.ts'), '--json');
    const [, address] = await dev.says(/"address": ?"(.*?)"/);
    client = await createClient({ address, namespace: 'default', tls: false });
    afterFile(() => client.close());
    expect(await seed(client)).toEqual(await seed(client));
  });
  const ticket = (name) => client.get(`ticket-${name}`);

  test('the seeded runs end as their ids say', async () => {
    const ended = ['voucher', 'retry', 'sub-agent', 'unknown', 'limit'].map((name) => ticket(name).result());
    expect(await Promise.all(ended)).toMatchObject([
      ...['VOUCHER-1045', 'green tea', 'five years', 'cannot tell'].map((words) => ({
        status: 'completed',
        text: expect.stringContaining(words),
      })),
      { status: 'limit_reached', limit: 'turns' },
    ]);
    expect(await eventsOf(ticket('retry'), 'outcome')).toMatchObject([{ error: 'VALIDATION_FAILED' }, { attempts: 2 }]);
    expect(await ticket('unknown').unknownOutcomes()).toMatchObject([{ tool: 'send_voucher' }]);
    expect((await ticket('voucher').result()).usage.dollars).toBeGreaterThan(0);
  });

  test("the seeded waits can be ended, and one tenant's refund leaves the other's order alone", async () => {
    await until(async () => (await client.waits()).length === 3);
    await ticket('approval').deny((await nextWait(ticket('approval'), 'approval')).id, { reason: 'Send it back.' });
    expect((await ticket('approval').result()).text).toContain('Send it back.');

    const webhook = await serveWebhook(client);
    afterFile(webhook.close);
    const post = async (name, receipt) => {
      const body = JSON.stringify({ ticket: `ticket-${name}`, order: '1043', receipt });
      return (await fetch(webhook.url, { method: 'POST', body })).status;
    };
    expect([await post('webhook'), await post('none', 'r'), await post('webhook', 'south')]).toEqual([400, 409, 200]);
    expect((await ticket('webhook').result()).text).toMatch(/teapot.*south/);
    await ticket('question').send('Money back, please.');
    await nextWait(ticket('question'), 'event');
    await post('question', 'north');
    expect((await ticket('question').result()).text).toMatch(/pump.*north/);
  });

  test('free text with no context gets a reply, and a conversation goes on', async () => {
    const run = await client.start('support', { task: 'Tell me a joke.' });
    expect((await run.result()).text).toContain('played by a script');
    await run.send('Where is my parcel?');
    await run.answer((await nextWait(run, 'question')).id, 'It is 9999');
    expect((await run.result()).text).toContain('North Cycles has no order 9999.');
  });
});
