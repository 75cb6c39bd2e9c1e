import { setTimeout as sleep } from 'node:timers/promises';
import { ModelError } from 'perdure';
import { scriptedModel } from 'perdure/testing';
import { z } from 'zod';
import { agent, call, calls, codes, done, fail, nextApproval, tool, useRig } from '../support/runs';

const rig = useRig();
const bad = (n) => call('ping', { n: `bad ${n}` });

test('a repair is validated, comes before approval, is paid for and is disclosed', async () => {
  const ping = tool('ping', { needsApproval: true });
  const tokens = { input: 70, output: 7 };
  const repairWith = scriptedModel([
    { text: '```json\n{"n": 1}\n```', tokens },
    { ...bad(0), tokens },
  ]);
  const subject = agent([bad(1), bad(2), done], { tools: [ping], onInvalidCall: { repairWith } });
  const { run, finish } = await rig.start(subject);
  const approval = await nextApproval(run);
  expect(approval.input).toEqual({ n: 1 });
  await run.approve(approval.id);

  expect(await finish()).toMatchObject({ turns: 3, usage: { inputTokens: 140, outputTokens: 14 } });
  expect(subject.read()).toMatchObject([
    { repaired_arguments: { n: 1 }, result: 'ok' },
    { error: 'VALIDATION_FAILED', field_errors: [{ invalid_value: 'bad 2' }] },
  ]);
  expect(subject.model.requests[2].messages[1].content[0].input).toEqual({ n: 'bad 1' });
});

test('a repair model that is down leaves the correction to the first model', async () => {
  const repairWith = scriptedModel([{ error: new ModelError('bad key', { retryable: false }) }]);
  const subject = agent([bad(1), done], { tools: [tool('ping')], onInvalidCall: { repairWith } });
  expect((await rig.run(subject)).status).toBe('completed');
  expect(codes(subject.read())).toEqual(['VALIDATION_FAILED']);
});

test('corrections have a budget, which a valid call restores', async () => {
  const subject = agent([...Array(5).fill(bad(1)), call('ping'), bad(1), done], {
    tools: [tool('ping')],
    rollover: { events: 20 },
  });
  await rig.run(subject);
  const [invalid, exhausted] = ['VALIDATION_FAILED', 'CORRECTIONS_EXHAUSTED'];
  expect(codes(subject.read())).toEqual([invalid, invalid, invalid, exhausted, exhausted, 'ok', invalid]);
});

test('a call that keeps getting the same outcome is refused, and then the run ends', async () => {
  const ping = tool('ping');
  const subject = agent(() => call('ping'), { tools: [ping], rollover: { events: 20 } });
  expect(await rig.run(subject)).toMatchObject({
    status: 'failed',
    reason: expect.stringMatching(/loop.*ping/),
    turns: 7,
  });
  expect(ping.ran).toHaveLength(3);
  expect(codes(subject.read()).slice(2, 4)).toEqual(['ok', 'REPEATED_CALL']);
});

test('a short cycle is a loop, but changing results and a repeatable tool are not', async () => {
  let clock = 0;
  const tools = [tool('a'), tool('b'), tool('poll', { run: () => ++clock }), tool('wait', { repeatable: true })];
  const cycle = Array(4).fill(calls(call('a'), call('b')));
  const subject = agent([...cycle, ...Array(4).fill(call('poll')), ...Array(4).fill(call('wait')), done], { tools });
  await rig.run(subject);
  expect(tools.map(({ ran }) => ran.length)).toEqual([3, 3, 4, 4]);
});

test('a result that changes only in its volatile fields is a loop', async () => {
  let ms = 0;
  const timed = tool('timed', { volatile: ['ms'], run: () => ({ found: 0, ms: ++ms }) });
  const subject = agent([...Array(4).fill(call('timed')), done], { tools: [timed] });
  await rig.run(subject);
  expect(codes(subject.read())).toEqual(['ok', 'ok', 'ok', 'REPEATED_CALL']);
});

test('a breaker opens, answers at once, and closes after a probe', async () => {
  let healthy = false;
  const down = tool('down', { retry: { maximumAttempts: 1 }, run: () => healthy || fail('down') });
  const cooled = async () => {
    healthy = true;
    await sleep(3100);
    return calls(call('down', { n: 5 }), call('down', { n: 6 }));
  };
  const script = [
    call('down', { n: 1 }),
    call('down', { n: 2 }),
    call('down', { n: 3 }),
    cooled,
    call('down', { n: 7 }),
    done,
  ];
  const subject = agent(script, { tools: [down], breaker: { failures: 2, cooldown: '3s' } });
  await rig.run(subject);
  expect(codes(subject.read())).toEqual([
    'EXECUTION_FAILED',
    'EXECUTION_FAILED',
    'TOOL_UNAVAILABLE',
    'ok',
    'TOOL_UNAVAILABLE',
    'ok',
  ]);
  expect(down.ran.map(({ args }) => args.n)).toEqual([1, 2, 5, 7]);
});

test('a fallback model answers a refusal, and the run is refused only when all refuse', async () => {
  const refusal = { stop: 'refused', tokens: { input: 5, output: 0 } } as const;
  const helped = agent([refusal], { fallbackModels: [scriptedModel([done])] });
  expect(await rig.run(helped)).toMatchObject({ status: 'completed', turns: 1, usage: { inputTokens: 5 } });
  expect((await rig.run(agent([refusal], { fallbackModels: [scriptedModel([refusal])] }))).status).toBe('refused');
});

test('a discarded reply runs nothing, and an unknown stop reason fails visibly', async () => {
  const ping = tool('ping');
  const result = await rig.run(
    agent([{ ...call('ping'), stop: 'discarded' }, { stop: 'calls' }, { stop: 'unknown' }], { tools: [ping] }),
  );
  expect(result).toMatchObject({ status: 'failed', reason: expect.stringContaining('does not know') });
  expect(ping.ran).toEqual([]);
});

test('a final answer is validated and corrected within the budget', async () => {
  const output = z.object({ total: z.int(), unit: z.string().default('cents') });
  const mended = agent([{ text: 'Five.' }, { text: '{"total":"many"}' }, { text: 'Here:\n{"total":"5"}' }], { output });
  expect(await rig.run(mended)).toMatchObject({ status: 'completed', output: { total: 5, unit: 'cents' } });
  expect(mended.model.requests[0].instructions).toContain('"total"');
  expect(mended.model.requests[2].messages.at(-1).text).toContain('many');

  const hopeless = await rig.run(agent([done, done], { output, corrections: 1 }));
  expect(hopeless).toMatchObject({ status: 'failed', reason: expect.stringContaining('output schema') });
  expect(hopeless.output).toBeUndefined();
});
