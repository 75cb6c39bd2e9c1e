import { sleepTool } from 'perdure/tools';
import { eventStream } from '../../server/event-stream';
import { agent, call, done, eventsOf, nextApproval, nextWait, tool, useRig } from '../support/runs';
import { until } from '../support/until';
import { EVERYTHING, serve } from './support';

const rig = useRig();
const nap = call('sleep', { seconds: 86_400 });

async function start(options = {}) {
  const gate = tool('gate', { needsApproval: true });
  const { client } = await rig.start(agent(({ turn }) => (turn === 1 ? call('gate') : done), { tools: [gate] }));
  return { client, gate, ...serve(client, options) };
}

test("every route refuses a stranger, and none reaches another tenant's run, chat or schedule", async () => {
  const { client, as } = await start();
  const [north, south] = ['north', 'south'].map((tenant) => as(tenant, { 'x-allow': EVERYTHING.join() }));
  const { id } = (await north('/api/runs', { agent: 'agent', task: 'Secret-41.', id: 'ticket' })).json;
  const schedule = (await north('/api/schedules', { agent: 'agent', task: 'Secret-41.', id: 'ticket', every: '9d' }))
    .json.id;
  const wait = await nextApproval(client.get(id));
  await until(
    async () => (await north('/api/inbox')).json.waits.length && (await north('/api/schedules')).json.schedules.length,
  );

  const { paths } = (await north('/api/openapi.json')).json;
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [method.toUpperCase(), path]),
  );
  expect(routes.length).toBeGreaterThan(30);
  for (const [method, template] of routes)
    for (const name of [id, 'ticket']) {
      const values = {
        id: name,
        chat: name,
        schedule: name === id ? schedule : name,
        wait: wait.id,
        agent: 'agent',
        call: 'c',
      };
      const path = template.replace(/\{(\w+)\}/g, (_, key) => encodeURIComponent(values[key]));
      const body = method === 'POST' ? {} : undefined;
      expect([path, (await as(undefined)(path, body, method)).status]).toEqual([path, 401]);
      const { status, text } = await south(path, body, method);
      const expected = template.endsWith('/stream')
        ? 204
        : /\{(id|chat|schedule)\}/.test(template)
          ? 404
          : body
            ? 400
            : 200;
      expect([path, status, text.includes(id) || text.includes('Secret-41')]).toEqual([path, expected, false]);
    }
  expect((await south('/api/runs?label=tenant%3Dnorth')).status).toBe(403);
  expect((await north(`/api/runs/${id}`)).json).toMatchObject({ status: 'waiting', waits: [{ id: wait.id }] });
  expect((await north('/api/schedules/ticket', undefined, 'DELETE')).status).toBe(200);
});

test("two callers who choose one id get two runs, each with its caller's context, and a decision records its user", async () => {
  const { client, as, gate } = await start();
  const post = async (tenant) => (await as(tenant)('/api/runs', { agent: 'agent', task: 'Go.', id: 'same' })).json;
  const [north, south, again] = [await post('north'), await post('south'), await post('north')];
  expect([north.started, south.started, again]).toEqual([true, true, { id: north.id, started: false }]);
  const { id } = await nextApproval(client.get(south.id));
  expect((await as('south')(`/api/runs/same/waits/${id}/approve`, {})).status).toBe(200);
  expect((await as('south')('/api/runs/same/result')).json).toMatchObject({ id: south.id, status: 'completed' });
  expect([gate.ran[0].context, (await eventsOf(client.get(south.id), 'decision'))[0].by]).toEqual([
    { tenant: 'south' },
    'south-user',
  ]);
  expect((await as('south')(`/api/runs/same/waits/${id}/deny`, {})).json.error.code).toBe('DECISION_REFUSED');

  const { text } = await as('south', { 'last-event-id': '3' })('/api/runs/same/events');
  expect(text.match(/(?<=^id: )\d+/gm)).toEqual(['4', '5', '6', '7', '8']);
  const fork = (await as('south')('/api/runs/same/fork', { turn: 1, id: 'fork' })).json;
  const page = await until(async () => {
    const { json } = await as('south')('/api/runs?limit=1');
    return (
      json.next &&
      (await client.get(fork.id).result()) &&
      (await as('south')('/api/runs?status=completed')).json.runs.length === 2 &&
      (await as('south')('/api/runs?limit=1')).json
    );
  });
  const rest = (await as('south')(`/api/runs?after=${page.next}`)).json;
  expect([...page.runs, ...rest.runs].map(({ id }) => id)).toEqual([fork.id, south.id]);
});

test('a caller sets no context, limits or results unless allowed, and bad input is named', async () => {
  const { as, fetchAs } = await start({
    maxBodyBytes: 2 ** 21,
    origins: ['https://app.example'],
    hosts: ['api.example'],
  });
  const north = as('north');
  const run = { agent: 'agent', task: 'Go.', id: 'own' };
  await north('/api/runs', run);
  const refused = [
    ['/api/runs', { ...run, context: { role: 'admin' } }, 403],
    ['/api/runs', { ...run, labels: { tenant: 'south' } }, 403],
    ['/api/runs', { ...run, limits: { turns: 999 } }, 403],
    ['/api/runs/own/limits', { turns: 999 }, 403],
    ['/api/runs/own/messages', { message: 'Hi.', limits: { turns: 999 } }, 403],
    ['/api/runs/own/fork', { turn: 0, limits: { turns: 999 } }, 403],
    ['/api/runs/own/deliveries', { name: 'paid', value: true }, 403],
    ['/api/runs', { agent: 'agent', tsak: 'Go.' }, 400],
    ['/api/runs', { ...run, task: ' ' }, 400],
    ['/api/runs/own/events?after=x', undefined, 400],
    ['/api/waits?after=x', undefined, 400],
    ['/api/waits?agent=%00', undefined, 400],
    ['/api/runs', { ...run, task: 'x'.repeat(2 ** 20) }, 413],
    ['/api/runs', { ...run, task: 'x'.repeat(2 ** 21) }, 413],
    ['/api/runs/own/fork', { turn: 9 }, 409],
  ];
  for (const [path, body, status] of refused) expect([path, (await north(path, body)).status]).toEqual([path, status]);

  const statusWith = async (headers) => (await fetchAs('north', headers)('/api/runs')).status;
  const headers = [
    { host: 'evil.example' },
    { origin: 'https://evil.example' },
    { origin: 'null' },
    { host: 'api.example:8', origin: 'https://app.example' },
  ];
  expect(await Promise.all(headers.map(statusWith))).toEqual([403, 403, 403, 200]);
});

test('an outage of Temporal is a 503, and what authenticate throws is not passed on', async () => {
  const onError = jest.fn();
  const { client, as } = await start();
  const outage = Object.assign(new Error('14 UNAVAILABLE'), { code: 14, details: '', metadata: new Map() });
  jest.spyOn(client.temporal.workflowService, 'describeWorkflowExecution').mockRejectedValueOnce(outage);
  expect((await as('north')('/api/runs/any')).status).toBe(503);
  const broken = serve(client, { onError, authenticate: () => Promise.reject(new Error('token-77')) });
  expect(await broken.as('north')('/api/runs')).toMatchObject({
    status: 500,
    text: expect.not.stringContaining('token-77'),
  });
  expect(onError).toHaveBeenCalledTimes(1);
});

test('a reader that takes nothing is sent nothing more, and is then dropped', async () => {
  jest.useFakeTimers();
  let [made, stop] = [0, undefined];
  eventStream(new Request('http://localhost'), async function* (signal) {
    for (stop = signal; ; made++) yield { data: 'x' };
  })
    .body.getReader()
    .read();
  await jest.advanceTimersByTimeAsync(46_000);
  jest.useRealTimers();
  expect([made, stop.aborted]).toEqual([0, true]);
});

test('a caller who may not approve cannot deny a call by ending its wait, and can still wake a sleep', async () => {
  const tools = [tool('gate', { needsApproval: true }), sleepTool()];
  const { client } = await rig.start(agent(({ turn }) => [call('gate'), nap][turn - 1] ?? done, { tools }));
  const { as } = serve(client);
  const customer = as('north', { 'x-customer': 'yes' });
  const run = client.get((await customer('/api/runs', { agent: 'agent', task: 'Go.', id: 'gated' })).json.id);
  const expire = async (caller, { id }) => (await caller(`/api/runs/gated/waits/${id}/expire`, {})).status;

  const approval = await nextApproval(run);
  expect(await expire(customer, approval)).toBe(403);
  expect(await expire(as('north'), approval)).toBe(200);
  expect(await expire(customer, await nextWait(run, 'sleep'))).toBe(200);
  expect((await run.result()).status).toBe('completed');
});

test('the inbox finds an approval behind a page of later sleeps', async () => {
  const tools = [tool('gate', { needsApproval: true }), sleepTool()];
  const step = ({ messages }) => ({ Ask: call('gate'), Sleep: nap })[messages[0].text] ?? done;
  const { client } = await rig.start(agent(step, { tools }));
  const caller = serve(client).as('paged');
  const start = async (task) => client.get((await caller('/api/runs', { agent: 'agent', task })).json.id);
  const { id } = await nextApproval(await start('Ask'));
  await nextWait(await start('Sleep'), 'sleep');
  await until(async () => (await caller('/api/waits')).json.waits.length === 2);

  const waits = client.waits.bind(client);
  jest.spyOn(client, 'waits').mockImplementation((options) => waits({ ...options, limit: 1 }));
  expect((await caller('/api/inbox')).json.waits).toMatchObject([{ id }]);
});
