import { randomBytes } from 'node:crypto';
import { agentTool, encryption } from 'perdure';
import { createClient } from 'perdure/client';
import { askTool } from 'perdure/tools';
import {
  agent,
  call,
  calls,
  collect,
  done,
  hang,
  historiesOf,
  nextApproval,
  noise,
  tool,
  useRig,
} from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
const codec = encryption({ keyId: 'k', keys: { k: randomBytes(32) } });

/** A client that fails any query. */
async function withoutWorker(id, more = {}) {
  await rig.reset();
  const client = await createClient({ address: rig.address, namespace: 'default', tls: false, ...more });
  jest.spyOn(client.temporal.workflowService, 'queryWorkflow').mockRejectedValue(new Error('Queried.'));
  jest.spyOn(client.temporal.workflowService, 'describeTaskQueue').mockResolvedValue({ pollers: [] });
  const run = client.get(id);
  const read = {
    messages: await run.transcript(),
    events: await collect(run.events()),
    progress: await run.progress(),
  };
  await client.close();
  return read;
}

test.each([undefined, codec])('an ended run reads the same with no worker as from one (%#)', async (encryption) => {
  const long = (seed) => noise(seed, 3000);
  const tools = [
    tool('text', { run: () => long(1) }),
    tool('rows', { run: () => ({ rows: [long(2)] }) }),
    tool('large', { run: () => noise(3, 200_000) }),
    tool('gate', { needsApproval: true, run: () => long(7) }),
    askTool(),
    agentTool(agent([{ text: long(4) }], { name: 'helper' })),
  ];
  const first = {
    ...calls(
      call('text'),
      call('rows'),
      call('large'),
      call('absent'),
      call('text', { n: long(5) }),
      call('helper', { task: 'Go.' }),
    ),
    text: long(6),
  };
  const script = [first, call('gate'), call('ask_user', { question: 'Why?' }), { text: long(8) }, done];
  const options = {
    task: long(9),
    history: [{ role: 'assistant', text: long(12) }],
    waits: [{ approve: { n: 2 } }, { answer: long(10) }],
    worker: { encryption },
  };
  const { run, client } = await rig.start(agent(script, { tools, rollover: { events: 40 } }), options);
  await run.result();
  await run.send(long(11));
  await run.result();

  const ask = (name, execution?) => client.temporal.workflow.getHandle(run.id, execution).query(name, 0);
  const events = [];
  for (let page = await ask('events'); page; page = page.previous && (await ask('events', page.previous)))
    events.unshift(...page.events);
  const [{ items }, { waitingOn: _, ...progress }] = [await ask('messages'), await ask('status')];
  const read = await withoutWorker(run.id, { encryption });
  expect(read).toEqual({
    messages: items,
    events: events.map((event) => ({ ...event, cursor: String(event.seq) })),
    progress,
  });
});

test('the record does not store replies and results again', async () => {
  const script = ({ turn }) => (turn <= 20 ? { ...call('text', { n: turn }), text: noise(-turn, 5000) } : done);
  const { run, client, finish } = await rig.start(
    agent(script, { tools: [tool('text', { run: ({ n }) => noise(n, 5000) })] }),
  );
  await finish();
  const [{ events }] = await historiesOf(client, run.id);
  const { details } = events.findLast((event) => event.markerRecordedEventAttributes).markerRecordedEventAttributes;
  expect(details.result.payloads[0].data.length).toBeLessThan(200_000 / 25);
});

test('a terminated run gives what its history holds', async () => {
  const stuck = tool('stuck', { run: hang });
  const script = [calls(call('look'), call('absent')), call('gate'), { ...call('stuck'), text: 'Now this.' }];
  const { run, client } = await rig.start(
    agent(script, { tools: [tool('look'), tool('gate', { needsApproval: true }), stuck] }),
  );
  const { id } = await nextApproval(run);
  await run.send('Hurry.');
  await run.approve(id);
  await until(() => stuck.ran.length);
  const transcript = await run.transcript();
  await client.temporal.workflow.getHandle(run.id).terminate();
  const { messages, events, progress } = await withoutWorker(run.id);
  expect([messages, progress.status]).toEqual([transcript, 'cancelled']);
  expect(events.map(({ type }) => type).join(' ')).toBe(
    'message reply call call outcome outcome reply call outcome message reply call end',
  );
});
