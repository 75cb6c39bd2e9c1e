import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { folderStore, image } from 'perdure';
import { pruneBlobs } from 'perdure/worker';
import { z } from 'zod';
import { agent, call, calls, codes, done, fail, hang, nextApproval, noise, tool, useRig } from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
const header = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
const png = (n) => Buffer.concat([header.subarray(0, -12), Buffer.alloc(n, 7), header.subarray(-12)]);
const isSummaryRequest = ({ instructions }) => instructions.startsWith('You summarise');
const folder = mkdtempSync(join(tmpdir(), 'perdure-blobs-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

describe('compaction', () => {
  test('near the window it keeps the task, the latest outcome and its cost, and earlier turns cannot be forked', async () => {
    const summary = (request) => {
      expect(isSummaryRequest(request)).toBe(true);
      expect(request.messages[0].text).toContain('page 1');
      return { text: 'Read one page.', tokens: { input: 40, output: 4 } };
    };
    const crowded = { ...call('page', { n: 2 }), tokens: { input: 100, cacheRead: 9000, output: 0 } };
    const tools = [tool('page', { run: ({ n }) => `page ${n}` })];
    const subject = agent([call('page', { n: 1 }), crowded, summary, done], {
      tools,
      modelOptions: { contextWindow: 10_000 },
    });
    const { run, finish } = await rig.start(subject, { task: 'Read the book.' });
    expect(await finish()).toMatchObject({ turns: 3, usage: { inputTokens: 140, outputTokens: 4 } });
    expect(subject.model.requests[3].messages).toMatchObject([
      { text: 'Read the book.' },
      { text: expect.stringMatching(/Read one page\..*\[call \w+\] page \{"n":2\}.*page 2/s) },
    ]);
    await expect(run.fork({ turn: 1 })).rejects.toThrow(/compacted.*turn 2 or later/);
  });

  test('an answer that it parts from its continuation is asked for again whole', async () => {
    const cut = { text: 'The first half', stop: 'cut', tokens: { input: 9000, output: 500 } };
    const subject = agent([cut, { text: 'Began to answer.' }, done], { modelOptions: { contextWindow: 10_000 } });
    await rig.run(subject);
    expect(subject.model.requests[2].messages.at(-1).text).toMatch(/Began to answer.*again from its start\.$/s);
  });

  test('a refused summary, a message that cannot fit and images without room are each told, and the run goes on', async () => {
    const tools = [tool('shot', { run: () => ({ caption: 'a chart', picture: image(png(10), 'image/png') }) })];
    const model = async (request) => {
      if (isSummaryRequest(request)) return { text: 'I cannot summarise this.', stop: 'refused' };
      if (JSON.stringify(request.messages).length > 30_000) return { stop: 'full' };
      if (request.messages.length > 1) return done;
      await (await started).run.send(noise(1, 100_000));
      return call('shot');
    };
    const subject = agent(model, { tools, modelOptions: { contextWindow: 10_000 } });
    const started = rig.start(subject);
    expect((await (await started).finish()).status).toBe('completed');
    const texts = subject.model.requests.at(-1).messages.map(({ text }) => text);
    expect(texts.slice(1)).toEqual([
      expect.stringContaining('Excerpts of the work so far'),
      expect.stringMatching(/^Images from call .* left out/),
      expect.stringMatching(/did not fit your context/),
    ]);
    expect(texts.join()).not.toContain('I cannot summarise');
  });

  test('a prompt that is too long is summarised from less and less, and the tries are bounded', async () => {
    const tools = [tool('page', { run: () => noise(1, 90_000) })];
    const fits = (request) => JSON.stringify(request.messages).length < 30_000;
    const picky = (request) => {
      if (!fits(request)) return { stop: 'full' };
      return isSummaryRequest(request) ? { text: 'A summary.' } : request.messages.length > 1 ? done : call('page');
    };
    expect((await rig.run(agent(picky, { tools }))).status).toBe('completed');

    const hopeless = agent(
      ({ messages }) => (messages[0].text === 'Go.' && messages.length === 1 ? call('page') : { stop: 'full' }),
      { tools },
    );
    expect(await rig.run(hopeless)).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('after 3 compactions'),
    });
    expect((await rig.run(agent([{ stop: 'full' }]))).reason).toContain('nothing that can be summarised');
  });
});

describe('large results', () => {
  test('the model pages and searches a stored result, and pruning spares it until the run has ended', async () => {
    const blobs = folderStore(join(folder, 'paged'));
    const text = `${'é'.repeat(1_500_000)}needle${'z'.repeat(100)}`;
    const read =
      (more) =>
      ({ outcomes }) =>
        call('read_result', { result_id: outcomes[0].result_id, ...more });
    const script = [
      call('dump'),
      call('gate'),
      read({ search: 'needle' }),
      read({ offset: 2_999_999, length: 8 }),
      done,
      read({}),
      done,
    ];
    const subject = agent(script, {
      tools: [tool('dump', { run: () => text }), tool('gate', { needsApproval: true })],
    });
    const { run, client, finish } = await rig.start(subject, { worker: { blobs } });
    const approval = await nextApproval(run);
    expect(await pruneBlobs({ client, blobs, olderThan: 0 })).toMatchObject({ deleted: 0, kept: 1 });
    await run.approve(approval.id);
    await run.result();
    await until(async () => (await pruneBlobs({ client, blobs, olderThan: 0 })).deleted);
    await run.send('Read it again.');
    await finish();

    const [preview, , found, page, missing] = subject.read();
    expect(preview).toMatchObject({
      truncated: true,
      total_bytes: 3_000_106,
      preview: expect.stringMatching(/^é{100}/),
    });
    expect(found.matches).toMatchObject([{ offset: 3_000_000 }]);
    expect(page).toMatchObject({ offset: 2_999_998, text: 'éneedle', next_offset: 3_000_006 });
    expect(missing).toMatchObject({
      error: 'EXECUTION_FAILED',
      last_error: expect.stringContaining('No stored result'),
    });
  });

  test.each([
    ['down', () => fail('disk full'), 'disk full'],
    ['silent', hang, "within the tool's timeout"],
  ])('a store that is %s never makes a tool run again', async (_, put, reason) => {
    const dump = tool('dump', { timeout: '4s', run: () => noise(1, 200_000) });
    const subject = agent([call('dump'), done], { tools: [dump] });
    await rig.run(subject, { worker: { blobs: { ...folderStore(folder), put } } });
    expect(subject.read()[0]).toMatchObject({ total_bytes: 200_000, message: expect.stringContaining(reason) });
    expect(dump.ran).toHaveLength(1);
  });

  test('images reach the model whole, from history or from the store', async () => {
    const shot = tool('shot', { run: ({ n }) => image(png(n), 'image/png') });
    const subject = agent([calls(call('shot', { n: 600_000 }), call('shot', { n: 3_000_000 })), done], {
      tools: [shot],
    });
    await rig.run(subject);
    const shown = subject.model.requests[1].messages.flatMap(({ images = [] }) => images.map(({ data }) => data));
    expect(shown.map((data, i) => data === png([600_000, 3_000_000][i]).toString('base64'))).toEqual([true, true]);
  });
});

describe('no payload limit leaves a run stuck', () => {
  test('a large task and a large answer work, and larger ones are refused with the limit', async () => {
    const big = noise(1, 1_000_000);
    const { client, finish, run } = await rig.start(agent([{ text: big }, { text: big + big }]), { task: big });
    expect((await run.result()).text === big).toBe(true);
    await expect(client.start('agent', { task: big + big })).rejects.toThrow(/over the limit of 1 MiB/);
    await expect(run.send(big + big)).rejects.toThrow(/over the limit of 1 MiB/);
    await run.send(big);
    expect(await finish()).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('over the limit of 1 MiB'),
    });
  });

  test('a batch of results shares what a turn may add, and so do a thousand errors', async () => {
    const page = tool('page', { input: z.object({ n: z.int() }), run: ({ n }) => noise(n, 95_000) });
    const many = (count, make) => calls(...Array.from({ length: count }, (_, n) => make(n)));
    const invalid = many(1001, (n) => call('page', { n: 'x'.repeat(300), [`invented${n}`]: 'y'.repeat(300) }));
    const subject = agent([many(70, (n) => call('page', { n })), invalid, done], { tools: [page], parallelCalls: 35 });
    expect((await rig.run(subject)).status).toBe('completed');
    const outcomes = subject.read();
    expect(outcomes.slice(0, 70).every(({ total_bytes }) => total_bytes === 95_000)).toBe(true);
    expect(new Set(codes(outcomes.slice(70, -1)))).toEqual(new Set(['VALIDATION_FAILED']));
    expect(outcomes.at(-1).last_error).toContain('at most 1000 calls');
  });

  test('a catalog of 1,000 tools and 3 MB is planned in pages, routed, and read back after a deploy', async () => {
    const tools = Array.from({ length: 1000 }, (_, n) =>
      tool(`tool_${n}`, { description: `Job ${n}. ${'Does much. '.repeat(270)}`, needsApproval: n === 777 }),
    );
    const router = { rank: () => fail('the router is down') };
    const first = agent([call('tool_777')], { tools, routing: { router, k: 3, pinned: ['tool_5'] } });
    const { run, finish, deploy } = await rig.start(first, { task: 'Use tool_777.' });
    const approval = await nextApproval(run);
    const second = agent([done], { tools: [tools[777]] });
    await deploy(second);
    await run.approve(approval.id);
    expect((await finish()).status).toBe('completed');

    const offered = ({ model }) => model.requests[0].tools.filter(({ deferred }) => !deferred).map(({ name }) => name);
    expect(offered(first)).toEqual(expect.arrayContaining(['tool_777', 'tool_5', 'find_tools', 'read_result']));
    expect(offered(first).length).toBeLessThanOrEqual(6);
    expect([offered(second), second.model.requests[0].tools.length]).toEqual([offered(first), 1002]);
  });
});
