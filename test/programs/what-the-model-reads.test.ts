import { ToolError } from 'perdure';
import { agent, call, calls, done, eventsOf, fail, nextApproval, noise, tool, useRig } from '../support/runs';

const rig = useRig();
const program = (code) => call('run_program', { code });
const coder = (code, tools) => agent([program(code), done], { codeMode: true, tools });
const refuses = () => tool('refuses', { run: () => fail(new ToolError('Closed.')) });

test.each([
  "tools.refuses(); return 'Paid.';",
  "tools.refuses(); await tools.idle(); return 'Paid.';",
  "[1].forEach(async () => { await tools.refuses(); }); return 'Paid.';",
])('the failure of a call that is not awaited is told: %s', async (code) => {
  const careless = coder(code, [refuses(), tool('idle')]);
  await rig.run(careless);
  expect(careless.read()).toEqual([{ result: 'Paid.', logs: expect.stringMatching(/refuses.*not await.*Closed/) }]);
});

test('a failure that the program catches later is its own business', async () => {
  const code = 'const early = tools.refuses(); await tools.idle(); try { await early; } catch (e) { return e.error; }';
  const careful = coder(code, [refuses(), tool('idle')]);
  await rig.run(careful);
  expect(careful.read()).toEqual(['EXECUTION_FAILED']);
});

test.each([
  ["return 'Paid 90.';", { logs: expect.stringMatching(/approver.*pay.*{"n":5}/) }],
  ['null.x;', { details: { effects: [{ tool: 'pay', input: '{"n":5}' }] } }],
])("an approver's edit is told: %s", async (rest, told) => {
  const edited = coder(`await tools.pay({ n: 90 }); ${rest}`, [tool('pay', { effect: 'once', needsApproval: true })]);
  const { run, finish } = await rig.start(edited);
  await run.approve((await nextApproval(run)).id, { input: { n: 5 } });
  await finish();
  expect(edited.read()).toMatchObject([told]);
});

test('a Map, a Set and a BigInt are shown with their values', async () => {
  const varied = coder("console.log(7n, new Set([1])); return new Map([['a', 2]]);", [tool('idle')]);
  await rig.run(varied);
  expect(varied.read()).toEqual([{ result: [['a', 2]], logs: '7 [1]' }]);
});

test("a reply's programs run one at a time, so that their calls do not overflow a request", async () => {
  const large = tool('large', { quick: true, run: ({ n }) => noise(n, 25_000) });
  const code = `await tools.idle();
    return (await Promise.all(Array.from({ length: 60 }, (_, n) => tools.large({ n })))).join('').length;`;
  const busy = agent([calls(...Array(4).fill(program(code))), done], { codeMode: true, tools: [tool('idle'), large] });
  const { run, finish } = await rig.start(busy);
  await finish();
  const parents = (await eventsOf(run, 'call')).flatMap(({ parent }) => parent ?? []);
  expect([busy.read(), parents]).toEqual([Array(4).fill(1_500_000), parents.toSorted()]);
});

test('a huge log is clipped, and does not fail the program', async () => {
  const talkative = coder("console.log('x'.repeat(5e6)); return 1;", [tool('idle')]);
  await rig.run(talkative);
  expect(talkative.read()).toEqual([{ result: 1, logs: expect.stringMatching(/^x{19999}…$/) }]);
});

test.each([
  ["console.log('Here.');\nfor (let i = 0; ; i++) Math.abs(i);", /more than 10 s/, { logs: 'Here.' }],
  ["console.log('Here.');\n\nfor (let n = 0; n < 501; n++) tools.idle({ n });", /500 calls/, { line: 3 }],
])('a limit says how far the program came: %s', async (code, message, details) => {
  const limited = coder(code, [tool('idle')]);
  await rig.run(limited);
  expect(limited.read()).toMatchObject([{ last_error: expect.stringMatching(message), details }]);
});

test("a program's calls do not hide that the model repeats the program", async () => {
  const code = 'await Promise.all([1, 2, 3, 4, 5].map((n) => tools.idle({ n })));';
  const stuck = agent([...Array(4).fill(program(code)), done], { codeMode: true, tools: [tool('idle')] });
  await rig.run(stuck);
  expect(stuck.read().at(-1).error).toBe('REPEATED_CALL');
});
