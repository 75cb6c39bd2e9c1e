import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createClient } from 'perdure/client';
import { agent, call, collect, done, eventsOf, historiesOf, nextApproval, noise, tool, useRig } from '../support/runs';

const rig = useRig();
const JPEG = readFileSync(join(__dirname, '../tools/images/3x2.jpeg'));
const pdf = (bytes) => Buffer.from(`%PDF-1.4${noise(bytes, bytes - 8)}`);
const texts = ({ messages }) => messages.map(({ text, content }) => text ?? content[0].text);

test('attachments reach the model, and a large one goes through a worker into the blob store', async () => {
  const reader = agent(() => done);
  const task = ['What is this?', { data: JPEG, mediaType: 'image/png' }];
  const { run, finish } = await rig.start(reader, { task });
  await finish();
  const storeless = await createClient({ address: rig.address, namespace: 'default', tls: false });
  const large = pdf(20 * 2 ** 20);
  await storeless.get(run.id).send([{ data: large, mediaType: 'application/pdf', name: 'bill.pdf' }]);
  expect((await run.result()).turns).toBe(2);
  const [first, , second] = reader.model.requests.at(-1).messages;
  expect(first.images).toEqual([{ mediaType: 'image/jpeg', data: JPEG.toString('base64') }]);
  expect([second.text, second.documents[0].name, second.documents[0].data === large.toString('base64')]).toEqual([
    'Attached: bill.pdf',
    'bill.pdf',
    true,
  ]);
  expect(JSON.stringify(await run.transcript()).length).toBeLessThan(10_000);
  await storeless.close();

  await run.send(['And this?', { data: pdf(2 ** 21), name: 'more.pdf' }]);
  await run.result();
  expect(texts(reader.model.requests.at(-1))).toContain(
    'Not shown, since one request cannot hold so many files: the PDF bill.pdf.',
  );
});

test('a bad attachment is refused at once, and a model that takes no PDFs is told', async () => {
  const plain = agent([done]);
  plain.model.takesDocuments = false;
  const { run, finish } = await rig.start(plain, { task: ['Read.', { data: pdf(100), name: 'a.pdf' }] });
  await finish();
  expect(texts(plain.model.requests[0])).toEqual([
    'Read.',
    'You cannot read PDFs, so you are not shown: the PDF a.pdf.',
  ]);
  await expect(run.send([{ data: Buffer.alloc(20 * 2 ** 20 + 1) }])).rejects.toThrow('over the limit of 20 MiB');
  await expect(run.send([{ data: JPEG.subarray(0, 50), name: 'cut.jpg' }])).rejects.toThrow('(cut.jpg) is not a whole');
});

test('an attachment that the model has no room for is dropped, and the model is told', async () => {
  const reader = agent(({ messages }) => (messages[0].documents ? { stop: 'full' } : done));
  expect((await rig.run(reader, { task: ['Read.', { data: pdf(100), name: 'long.pdf' }] })).status).toBe('completed');
  expect(texts(reader.model.requests.at(-1))[0]).toContain('no longer fits your context: long.pdf');
});

test('a history comes before the task, which forks and compaction still keep', async () => {
  const history = [
    { role: 'assistant', text: 'Welcome.' },
    { role: 'user', text: 'Hello.' },
    { role: 'assistant', text: 'Hi.' },
  ];
  const chat = agent([done, done, { stop: 'full' }, { text: 'Summary.' }, done]);
  const { run } = await rig.start(chat, { task: 'Help.', history });
  await run.result();
  const all = ['This conversation began elsewhere.', 'Welcome.', 'Hello.', 'Hi.', 'Help.'];
  await (await run.fork({ turn: 0 })).result();
  expect(chat.model.requests.map(texts)).toEqual([all, all]);
  await run.send('More.');
  await run.result();
  expect(texts(chat.model.requests.at(-1))).toEqual(['Help.', expect.stringContaining('Summary.'), 'More.']);
  expect((await run.describe()).task).toBe('Help.');
});

test('a message with an id is read once, whenever and however often it is sent', async () => {
  const chat = agent(({ turn }) => (turn === 1 ? call('gate') : done), {
    tools: [tool('gate', { needsApproval: true })],
  });
  const { run, client } = await rig.start(chat);
  await Promise.all([run.send('Paid.', { id: 'first' }), run.send('Paid.', { id: 'first' })]);
  await run.approve((await nextApproval(run)).id);
  await run.result();
  // More than the memo lists, so that only the run itself knows the first.
  await Promise.all(Array.from({ length: 21 }, (_, n) => run.send(`Note ${n}.`, { id: `n${n}` })));
  const { turns } = await run.result();
  const executions = (await historiesOf(client, run.id)).length;
  const { cursor } = await run.send('Note 20.', { id: 'n20' });
  expect(await historiesOf(client, run.id)).toHaveLength(executions);
  await run.send('Paid.', { id: 'first' });
  expect(await run.result()).toMatchObject({ status: 'completed', turns });
  expect(await eventsOf(run, 'message')).toHaveLength(23);
  expect((await collect(run.events({ after: cursor })))[0]).toMatchObject({ type: 'message', id: 'n20' });
});

test('a follow-up rides out a server that limits how often an id may start', async () => {
  const { run, client, finish } = await rig.start(agent([done, done]));
  await run.result();
  const refusal = Object.assign(new Error('Too many.'), { code: 8, details: 'busy', metadata: {} });
  const start = jest.spyOn(client.temporal.workflow, 'signalWithStart').mockRejectedValueOnce(refusal);
  await run.send('Again.');
  expect([(await finish()).turns, start.mock.calls.length]).toEqual([2, 2]);
});
