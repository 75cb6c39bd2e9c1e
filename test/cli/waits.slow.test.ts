// The commands for waits, labels, attachments and deletion.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { collect, eventsOf, nextWait } from '../support/runs';
import { until } from '../support/until';
import { BIN, call, expectRefusal, task, useProject } from './support';

const project = useProject();
project.write({
  'perdure.config.mjs': `
    import { anthropic, defineAgent, defineTool, waitFor } from 'perdure';
    import { askTool, sleepTool } from 'perdure/tools';
    import { z } from 'zod';
    const job = defineTool({
      name: 'job',
      description: 'Starts a job.',
      input: z.object({}),
      output: z.object({ rows: z.int() }),
      run: () => waitFor('job-1'),
    });
    const model = anthropic('scripted', { price: { input: 1000, output: 1000 } });
    export default { agents: [defineAgent({ name: 'helper', model, tools: [askTool(), sleepTool(), job] })] };`,
});
const ask = call('ask_user', { question: 'Which size?', choices: ['small', 'large'] });
const start = (id, steps, labels?) => project.client.start('helper', { id, task: task(...steps), labels });

describe('with a worker', () => {
  let worker: Awaited<ReturnType<typeof project.worker>>;
  beforeAll(async () => {
    worker = await project.worker();
  });

  test('waits and show say how to end a wait, and answer, expire and deliver do so', async () => {
    const run = await start('three', [ask, call('sleep', { seconds: 1e6 }), call('job')], { desk: 'waits' });
    const { id } = await nextWait(run);
    await until(async () => (await project.client.waits()).length);
    expect((await project.cli('waits', '--label', 'desk=waits')).stdout).toMatch(
      new RegExp(`Which size\\?\n.*1\\. small.*perdure answer three ${id} ANSWER`, 's'),
    );
    expect(await project.json('waits', 'three', '--kind', 'sleep')).toEqual([]);
    expectRefusal(await project.cli('answer', 'three', id, 'huge'), /must be one of: \["small","large"\]/);
    expect((await project.pipe('2\r\n', 'answer', 'three', id, '--by', 'desk')).code).toBe(0);

    const nap = await nextWait(run, 'sleep');
    expect((await project.cli('show', 'three')).stdout).toMatch(
      new RegExp(`Status +waiting.*desk=waits.*It wakes at .*perdure expire three ${nap.id}`, 's'),
    );
    await project.json('expire', 'three', nap.id);

    await nextWait(run, 'event');
    expectRefusal(await project.cli('deliver', 'three', 'job-1', '{"rows":"many"}'), /output of job\. rows: /);
    project.write({ 'rows.json': '\ufeff{\r\n"rows": 12\r\n}\r\n' });
    expect((await project.json('deliver', 'three', 'job-1', '--file', 'rows.json')).status).toBe('delivered');
    expect((await run.result()).text).toBe('Heard: {"rows":12}');
    expect((await eventsOf(run, 'resume')).map(({ how }) => how)).toEqual(['answered', 'expired', 'delivered']);
    expectRefusal(await project.cli('deliver', 'three', 'job-1'), /has ended/);
  });

  test('a task carries a history, a picture and labels, and a message with an id is read once', async () => {
    const picture = join(__dirname, '../tools/images/3x2.jpeg');
    project.write({ 'before.json': '[{"role":"user","text":"Hello."},{"role":"assistant","text":"Hi."}]' });
    const flags = ['--history', 'before.json', '--attach', picture, '--label', "shop=it's=north"];
    await project.json('start', 'What is this?', '--id', 'chat', ...flags);
    const run = project.client.get('chat');
    await run.result();
    project.write({ 'bill.pdf': '%PDF-1.4' });
    for (const text of ['Paid.', 'Paid again.'])
      await project.json('send', 'chat', text, '--id', 'm1', '--attach', 'bill.pdf');
    expect(await run.result()).toMatchObject({ text: 'Heard: Paid.', turns: 2 });
    expect((await run.transcript()).filter(({ role }) => role === 'user')).toMatchObject([
      { text: 'Hello.' },
      { text: 'What is this?', files: [{ mediaType: 'image/jpeg', data: readFileSync(picture, 'base64') }] },
      { text: 'Paid.', files: [{ name: 'bill.pdf' }] },
    ]);
    expect((await run.describe()).labels).toEqual({ shop: "it's=north" });
    expectRefusal(await project.cli('start', 'Go.', '--attach', 'before.json'), /\(before.json\) is not a whole PNG/);
    project.write({ 'fenced.json': '```\n[]\n```' });
    expectRefusal(await project.cli('start', 'Go.', '--history', 'fenced.json'), /fenced.json is not JSON/);
  });

  test('stats totals cost by label, and delete takes an id or a label', async () => {
    const runs = await Promise.all(['north', 'north', 'south'].map((tenant, n) => start(`t${n}`, [], { tenant })));
    await Promise.all(runs.map((run) => run.result()));
    const listed = (tenant, status?) => collect(project.client.list({ labels: { tenant }, status }));
    await until(
      async () => (await listed('north', 'completed')).length + (await listed('south', 'completed')).length === 3,
    );
    expect((await project.json('stats', '--by', 'tenant')).totals.filter(({ value }) => value)).toMatchObject([
      { value: 'north', runs: 2, tokens: 40, dollars: 0.04 },
      { value: 'south', runs: 1, tokens: 20, dollars: 0.02 },
    ]);
    expect(await project.json('list', '--label', 'tenant=south')).toMatchObject([{ id: 't2' }]);

    await nextWait(await start('open', [ask], { tenant: 'north' }));
    await until(async () => (await listed('north')).length === 3);
    expectRefusal(await project.cli('delete', '--label', 'tenant=north'), /Run open is open, so nothing was deleted/);
    expect((await project.json('delete', '--label', 'tenant=north', '--cancel')).runs.sort()).toEqual([
      'open',
      't0',
      't1',
    ]);
    expect((await project.cli('delete', 't2')).stdout).toContain('Deleted 1 run.');
    expect((await project.cli('delete')).code).toBe(2);
  });

  test('a delivery while no worker is up is kept, and checked by the next one', async () => {
    const run = await start('outage', [call('job')]);
    await nextWait(run);
    await worker.kill('SIGKILL');
    expect(await run.deliver('job-1', { rows: 'many' })).toBe('held');
    expect((await project.json('deliver', 'outage', 'job-1', '{"rows":7}')).status).toBe('held');
    await project.worker();
    expect((await run.result()).text).toBe('Heard: {"rows":7}');
    expect(await eventsOf(run, 'misfit')).toHaveLength(1);
  });
});

// The `script` of other systems takes other flags.
(process.platform === 'linux' ? test : test.skip)('at a terminal, run asks until the answer fits', async () => {
  project.write({ task: task(ask) });
  const command = `'${process.execPath}' '${BIN}' run --file task`;
  const { child, says, done } = project.launch('script', ['-qec', command, '/dev/null']);
  await says(/2\. large.*Your answer: /s);
  child.stdin.write('3\r');
  await says(/must be one of.*Your answer: /s);
  child.stdin.write('2\r');
  expect(await done).toMatchObject({ code: 0, stdout: expect.stringContaining('Heard: {"answer":"large"}') });
});
