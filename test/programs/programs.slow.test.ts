import { agentTool, ToolError } from 'perdure';
import { askTool } from 'perdure/tools';
import { z } from 'zod';
import { agent, call, calls, done, eventsOf, fail, nextApproval, noise, tool, useRig } from '../support/runs';
import { until } from '../support/until';

const rig = useRig();
const program = (code) => call('run_program', { code });
const coder = (code, tools = [], more = {}) =>
  agent([program(code), done], { codeMode: true, tools: [tool('idle'), ...tools], ...more });
const pay = (more = {}) => tool('pay', { effect: 'once', key: ({ n }) => n, run: ({ n }) => ({ paid: n }), ...more });

test('forty calls take one turn, stay out of the conversation, and show in events', async () => {
  const square = tool('square', {
    output: z.object({ is: z.int(), tags: z.array(z.enum(['a', 'b'])).optional() }),
    run: ({ n }) => ({ is: n * n }),
  });
  const code = `const all = await Promise.all(Array.from({ length: 40 }, (_, n) => tools.square({ n })));
    console.log('got', all.length);
    return all.reduce((sum, { is }) => sum + is, 0);`;
  const summing = coder(code, [square], { parallelCalls: 1 });
  const { run, finish } = await rig.start(summing);
  expect(await finish()).toMatchObject({ turns: 2, usage: { toolCalls: 41 } });
  expect(summing.read()).toEqual([{ result: 20_540, logs: 'got 40' }]);
  expect(summing.model.requests[0].tools.at(-1).description).toContain(
    'square: { is: number, tags?: Array<"a" | "b"> }',
  );
  expect((await eventsOf(run, 'outcome')).filter(({ parent }) => parent === 'call_1_0')).toHaveLength(40);
  expect(new Set(square.ran.map(({ idempotencyKey }) => idempotencyKey)).size).toBe(40);
});

test('an inner call is validated, keyed and guarded, and its error can be caught', async () => {
  const code = `const error = (call) => call.then(() => 'ok', (e) => e.error);
    const results = [];
    for (const n of ['x', 1, 1, 2]) results.push(await error(tools.pay({ n })));
    return [...results, await error(tools.absent()), await error(tools.run_program({ code: '1' })), await error(tools.pay(7))];`;
  const paying = pay();
  const guardrails = { call: ({ input }) => (input.n === 2 ? { block: 'No.' } : undefined) };
  const careful = coder(code, [paying], { guardrails });
  await rig.run(careful);
  expect(careful.read()).toEqual([
    ['VALIDATION_FAILED', 'ok', 'ok', 'DENIED', 'UNKNOWN_TOOL', 'EXECUTION_FAILED', 'MALFORMED_ARGUMENTS'],
  ]);
  expect(paying.ran).toHaveLength(1);
});

test('a program gets whole results, sub-agents and answers, and the same clock and dice on another worker', async () => {
  const code = `const before = [Math.random(), Date.now(), +new (new Date().constructor)()];
    await tools.note({ before });
    const [large, helped] = await Promise.all([tools.large(), tools.helper({ task: 'Go.' })]);
    await tools.pay({ n: 1 });
    return [before, large.length, helped, (await tools.ask_user({ question: 'Why?' })).answer];`;
  const note = tool('note', { input: z.object({ before: z.array(z.number()) }) });
  const tools = [
    note,
    pay({ needsApproval: true }),
    tool('large', { run: () => noise(1, 300_000) }),
    askTool(),
    agentTool(agent([done], { name: 'helper' })),
  ];
  const waiting = coder(code, tools);
  const { run, deploy, finish } = await rig.start(waiting);
  const { id } = await nextApproval(run);
  await deploy(waiting);
  await run.approve(id);
  await run.answer(
    (await until(async () => (await run.waits()).find(({ kind }) => kind === 'question'))).id,
    'Because.',
  );
  await finish();
  expect(waiting.read()).toEqual([[note.ran[0].args.before, 300_000, 'Done.', 'Because.']]);
});

test.each([
  ['a syntax error', 'const a = 1;\nconst = 2;', /SyntaxError/, 2],
  ['a throw', "await tools.idle();\n\nthrow new Error('Oops.');", /Oops/, 3],
  ['a failed call', '\nawait tools.refuses();', /EXECUTION_FAILED.*Closed/, 2],
  ['endless recursion', 'const f = () => f() + 1;\nf();', /stack overflow/, 1],
  ['too much memory', 'const all = []; for (;;) all.push(new Uint8Array(2 ** 24));', /memory/, undefined],
  ['too many small objects', 'const all = []; for (;;) all.push({ a: all.length });', /memory|computed for/, undefined],
  ['a thrown value that is not JSON', 'const a = {}; a.a = a; throw a;', /object/, undefined],
  ['too much output', "return 'x'.repeat(2e6);", /at most 1 MiB/, undefined],
  [
    'too many calls',
    'await Promise.all(Array.from({ length: 501 }, () => tools.idle()));',
    /at most 500 calls/,
    undefined,
  ],
  ['a promise that never settles', 'await new Promise(() => {});', /nothing will settle/, undefined],
  ['an import', "await import('node:fs');", /load module/, undefined],
  ['a loop', 'for (;;);', /more than 10 s/, undefined],
])('%s is a structured error', async (_, code, message, line) => {
  const failing = coder(code, [tool('refuses', { run: () => fail(new ToolError('Closed.')) })]);
  await rig.run(failing);
  const [{ error, last_error, details }] = failing.read();
  expect([error, last_error, line && details.line]).toEqual(['EXECUTION_FAILED', expect.stringMatching(message), line]);
});

test('a program reaches nothing of its host', async () => {
  const reaching = coder(
    `return ['process', 'require', 'fetch', 'setTimeout', 'std', 'os'].filter((name) => name in tools.idle.constructor('return this')());`,
  );
  await rig.run(reaching);
  expect(reaching.read()).toEqual([[]]);
});

test('a program that fails or is cancelled says which calls took effect', async () => {
  const script = [
    calls(
      program('await tools.pay({ n: 1 }); null.x;'),
      program('await tools.pay({ n: 2 }); await tools.pay({ n: 3 });'),
    ),
    done,
  ];
  const stopped = agent(script, { codeMode: true, tools: [pay({ needsApproval: ({ n }) => n === 3 })] });
  const { run, finish } = await rig.start(stopped);
  await nextApproval(run);
  await until(async () => (await eventsOf(run, 'finished')).some(({ tool }) => tool === 'run_program'));
  await run.cancel();
  await run.result();
  await run.send('Go on.');
  await finish();
  const effects = (n) => ({
    effect: 'applied',
    details: { effects: [{ tool: 'pay', input: `{"n":${n}}`, effect: 'applied' }] },
  });
  expect(stopped.read()).toMatchObject([
    { error: 'EXECUTION_FAILED', ...effects(1) },
    { error: 'CANCELLED', ...effects(2) },
  ]);
});
