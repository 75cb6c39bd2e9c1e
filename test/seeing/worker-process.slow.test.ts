import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { call, calls, collect, done, historiesOf } from '../support/runs';
import { until } from '../support/until';
import { useProcesses } from './processes';

const world = useProcesses();
const inTurn = (steps) => (request) => steps[request.turn];
const get = async (url) => {
  const response = await fetch(url);
  return [response.status, await response.text()];
};

test('one trace covers a kill, rollovers, a sub-agent and a follow-up, and quotes nothing', async () => {
  const spans = [];
  const collector = createServer(async (request, response) => {
    const { resourceSpans = [] } = await json(request).catch(() => ({}));
    spans.push(...resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans)));
    response.end('{}');
  }).unref();
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  const COLLECTOR = `http://127.0.0.1:${collector.address().port}/v1/traces`;
  const usage = { input: 5, output: 7, cacheRead: 100 };
  const first = { calls: [{ name: 'flaky', input: { note: 'private argument' }, id: 'call_1' }], usage };
  world.api.script('large', inTurn([first, call('slow'), call('clerk', { task: 'Help.' }), done, done]));
  world.api.script('small', () => ({ text: 'private answer' }));

  const [doomed, run] = await Promise.all([
    world.startWorker({ COLLECTOR, HANG: '1' }),
    world.client.start('boss', { task: 'private task' }),
  ]);
  await until(() => spans.filter(({ name }) => name === 'chat large').length === 2);
  await doomed.stop('SIGKILL');
  const heir = await world.startWorker({ COLLECTOR });
  expect((await run.result()).status).toBe('completed');
  expect((await historiesOf(world.client, run.id)).length).toBeGreaterThan(1);
  await run.send('More.');
  await run.result();
  // At once, while the last spans are still in their batch.
  expect(await heir.stop('SIGTERM')).toEqual([0, null]);

  spans.sort((a, b) => a.startTimeUnixNano - b.startTimeUnixNano);
  const attributes = (span) =>
    Object.fromEntries(span.attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
  const tree = (parent) =>
    spans
      .filter((span) => span.parentSpanId === parent && attributes(span)['error.type'] !== 'timed_out')
      .map((span) => (tree(span.spanId).length ? { [span.name]: tree(span.spanId) } : span.name));
  expect(tree(undefined)).toEqual([
    {
      'invoke_agent boss': [
        ...['chat large', 'execute_tool flaky', 'execute_tool flaky', 'chat large', 'execute_tool slow', 'chat large'],
        { 'invoke_agent clerk': ['chat small'] },
        'chat large',
        { 'invoke_agent boss': ['chat large'] },
      ],
    },
  ]);
  expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(1);
  expect(spans.slice(0, 3).map(attributes)).toMatchObject([
    { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.conversation.id': run.id, 'perdure.run.status': 'completed' },
    { 'gen_ai.provider.name': 'anthropic', 'gen_ai.usage.input_tokens': 105, 'gen_ai.usage.output_tokens': 7 },
    { 'gen_ai.tool.name': 'flaky', 'gen_ai.tool.call.id': 'call_1', 'error.type': 'error', 'perdure.attempt': 1 },
  ]);
  expect(JSON.stringify(spans)).not.toContain('private');
  collector.close();
});

describe('a worker with no tracing', () => {
  const worker = {};
  beforeAll(async () => void Object.assign(worker, await world.startWorker({ FAST: '1' })));

  test('counts and logs each request and attempt, under names that only its config chose', async () => {
    const turn = calls(call('flaky'), call('refuse'), call('late'), call('invented_by_the_model'));
    world.api.script('large', [{ error: { status: 529 } }, { ...turn, usage: { input: 5, cacheRead: 100 } }, done]);
    const run = await world.client.start('boss', { task: 'private task' });
    await run.result();

    const [, metrics] = await get(`${worker.url}/metrics`);
    const value = (name, ...labels) =>
      metrics
        .split('\n')
        .filter((line) => line.startsWith(`${name}{`) && labels.every((label) => line.includes(label)))
        .map((line) => Number(line.split(' ').at(-1)));
    expect(value('perdure_model_requests_total', 'agent="boss"', 'model="large"', 'outcome="ok"')).toEqual([2]);
    expect(value('perdure_model_requests_total', 'outcome="error"')).toEqual([1]);
    expect(value('perdure_model_tokens_total', 'type="input"')).toEqual([15]);
    expect(value('perdure_model_tokens_total', 'type="cache_read"')).toEqual([100]);
    expect(value('perdure_model_request_duration_seconds_bucket', 'le="600"')).toEqual([3]);
    expect(value('perdure_tool_attempts_total', 'tool="flaky"')).toEqual([1, 1]);
    expect(value('perdure_tool_attempts_total', 'tool="refuse"', 'outcome="error"')).toEqual([1]);
    await until(async () =>
      /^perdure_tool_attempts_total.*outcome="timed_out".*tool="late"/m.test((await get(`${worker.url}/metrics`))[1]),
    );
    expect(value('perdure_tool_attempt_duration_seconds_count', 'tool="flaky"')).toEqual([2]);
    expect(metrics).toMatch(/^temporal_worker_task_slots_available\{/m);
    expect(metrics).not.toMatch(new RegExp(`invented|${run.id}`));

    const lines = worker.lines().map((line) => JSON.parse(line));
    expect(lines.filter(({ tool }) => tool === 'flaky')).toMatchObject([
      { level: 'error', run: run.id, attempt: 1, source: 'run', stack: expect.stringContaining('agents.cjs') },
      { level: 'info', run: run.id, agent: 'boss', attempt: 1, outcome: 'error', ms: expect.any(Number) },
      { run: run.id, attempt: 2, outcome: 'ok' },
    ]);
    expect(lines).toContainEqual(expect.objectContaining({ level: 'warn', run: run.id, error: 'private error' }));
    expect(JSON.stringify(lines)).not.toMatch(/private (task|result)|dummy-key/);
    expect(worker.tracingLoaded).toBe(false);
  });

  test('streams partial text to another process, withdraws a failed attempt, and adds nothing to history', async () => {
    const words = (word) => Array(12).fill(`${word} `);
    const paced = (word) => ({ text: words(word), paceMs: 120 });
    world.api.script('large', [{ ...paced('lost'), fault: 'drop' }, paced('kept'), done]);
    const run = await world.client.start('boss', { task: 'Write.' });
    const events = await collect(run.events());

    const types = events.map(({ type }) => type).filter((type, at, all) => type !== all[at - 1]);
    expect(types).toEqual(['message', 'text', 'withdraw', 'retry', 'text', 'reply', 'end']);
    const textOf = (some) => some.flatMap(({ type, text }) => (type === 'text' ? text : [])).join('');
    const withdrawal = events.findIndex(({ type }) => type === 'withdraw');
    expect(textOf(events.slice(0, withdrawal))).toMatch(/^(lost )+$/);
    expect(textOf(events.slice(withdrawal))).toMatch(/^(kept ){1,12}$/);
    expect(events.at(-2).text).toBe(words('kept').join(''));

    const unwatched = await world.client.start('boss', { task: 'Write.' });
    await unwatched.result();
    const length = async ({ id }) => (await historiesOf(world.client, id))[0].events.length;
    expect(await length(run)).toBe(await length(unwatched));
  });

  test('is alive throughout, and ready only while it polls a server that answers', async () => {
    const probe = () => Promise.all([get(`${worker.url}/healthz`), get(`${worker.url}/readyz`)]);
    const ok = [200, 'ok\n'];
    expect(await probe()).toEqual([ok, ok]);
    expect(await get(`${worker.url}/constructor`)).toEqual([404, 'Try /healthz, /readyz, /metrics.\n']);

    process.kill(world.server.pid, 'SIGSTOP');
    const paused = await probe().finally(() => process.kill(world.server.pid, 'SIGCONT'));
    expect(paused).toEqual([ok, [503, 'Temporal does not answer.\n']]);

    // A request in flight keeps the worker draining.
    let held = true;
    const log = world.api.script('large', () => until(() => !held && done));
    await world.client.start('boss', { task: 'Wait.' });
    await until(() => log.count);
    const exited = worker.stop('SIGTERM');
    await until(async () => (await probe())[1][0] === 503);
    expect(await probe()).toEqual([ok, [503, 'The worker is not polling.\n']]);
    held = false;
    expect(await exited).toEqual([0, null]);
  });
});
