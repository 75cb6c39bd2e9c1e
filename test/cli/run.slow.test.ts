import { until } from '../support/until';
import { add, BIN, call, task, useProject } from './support';

const project = useProject();

test('progress goes to stderr, stripped, and the exact answer alone to stdout', async () => {
  const answer = 'It is \x1b[31mred\x1b[0m.\r\n';
  const first = { text: 'Look\x1b]0;a title\x07ing\x1b[2J.\u202e', ...call('add', { a: 'one', b: 2 }) };
  const steps = task(first, call('flaky'), call('sloppy'), { text: answer });
  const { code, stdout, stderr } = await project.cli('run', steps, '--context', '{"user":7}');
  expect({ code, stdout }).toEqual({ code: 0, stdout: `${answer}\n` });
  expect(stderr).toMatch(
    /Turn 1.*Looking\.\n.*✗ add VALIDATION_FAILED: a must.*✓ flaky \(.*2 attempts.*✓ sloppy.*{"user":7}/s,
  );
  expect(stderr).toContain('chatter from a tool');
  expect(stderr).toMatch(
    /"perdure dev" running and open http:\/\/127.0.0.1:\d+\/namespaces\/default\/workflows\/helper-/,
  );
  for (const control of ['\x1b', '\x07', '\u202e']) expect(stderr).not.toContain(control);
});

test.each([
  ['failed', 3, [task({ error: { status: 401 } })], undefined],
  ['limit_reached', 4, [task(add, add), '--tool-calls', '1'], '--tool-calls N'],
  ['refused', 6, [task({ text: 'No.', stop: 'refused' })], undefined],
])('a run that ends as %s exits %i', async (status, exitCode, args, hint) => {
  const { code, stdout, stderr } = await project.cli('run', ...args, '--json');
  expect([code, JSON.parse(stdout).status]).toEqual([exitCode, status]);
  expect(stderr.match(/perdure raise \S+ (.*)/)?.[1]).toBe(hint);
});

test('a task from Windows arrives as it was meant, and its id never starts a second run', async () => {
  expect((await project.pipe('\ufeffCafé\r\nnow\r\n', 'run', '--id', 'piped')).stdout).toBe('Heard: Café\nnow\n');
  const again = await project.cli('run', '--id', 'piped', 'Café\nnow');
  expect(again).toMatchObject({
    code: 0,
    stdout: 'Heard: Café\nnow\n',
    stderr: expect.stringContaining('keeps its own task'),
  });
  const next = await project.cli('run', '--id', 'piped', 'Something else');
  expect(next).toMatchObject({ code: 0, stdout: 'Heard: Something else\n' });
  expect(next.stderr).not.toContain('Café');
});

test('a run is picked up after Ctrl-C and after kill -9, and its fork leaves it alone meanwhile', async () => {
  const id = "it's mine";
  const attempts = (n) => until(() => project.ran(id, 'gate').length === n);
  const first = project.spawn('run', '--id', id, task(add, call('gate', { file: 'go' })));
  await attempts(1);
  const interrupted = await first.kill('SIGINT');
  expect(interrupted).toMatchObject({
    code: 130,
    stdout: '',
    stderr: expect.stringContaining("perdure run --id 'it'\\''s mine'"),
  });

  // Its call is due for a retry, which a worker on a shared queue would take.
  await project.json('fork', id, '--turn', '1', '--id', 'fork');
  const fork = project.spawn('run', '--id', 'fork');
  await until(() => project.ran('fork', 'gate').length);
  await project.client.get('fork').cancel();
  expect((await fork.done).code).toBe(7);
  expect(project.ran(id, 'gate')).toHaveLength(1);
  expect((await project.client.get('fork').describe()).taskQueue).toBe('perdure-run/fork');

  const second = project.spawn('run', '--id', id);
  await attempts(2);
  await second.kill('SIGKILL');
  project.write({ go: '' });
  expect(await project.spawn('run', '--id', id).done).toMatchObject({ code: 0, stdout: 'Heard: open\n' });
  expect(project.ran(id, 'add')).toHaveLength(1);
});

test('with no terminal, it says how to decide from elsewhere and waits', async () => {
  const run = project.spawn('run', '--id', 'boss', task(call('clerk', { task: task(call('pay', { cents: 5 })) })));
  const [, id] = await run.says(/pay, called by clerk, waits.*perdure deny boss (\S+)\n/s);
  const clerk = await until(async () => (await project.client.list({ agent: 'clerk' }).next()).value);
  expect(await project.json('approvals', clerk.id)).toMatchObject([{ id, run: 'boss', agent: 'clerk' }]);
  expect((await project.cli('deny', clerk.id, id, '--reason', 'Too dear')).code).toBe(0);
  expect((await run.done).stdout).toMatch(/DENIED.*Too dear/);
});

// The `script` of other systems takes other flags.
(process.platform === 'linux' ? test : test.skip)('at a terminal, a person edits, denies and approves', async () => {
  const pays = [1, 2, 3].map((cents) => call('pay', { cents }));
  project.write({
    task: task({ text: 'word '.repeat(20), ...call('gate', { file: 'typed' }) }, ...pays, { text: 'All\x1b[2J done.' }),
  });
  const command = `'${process.execPath}' '${BIN}' run --id asked --file task`;
  const { child, says, done } = project.launch('script', ['-qec', command, '/dev/null']);
  // A whole line and half of one, before any question.
  await says(/\n {2}(word ){14}word\r\n {2}word.*→ gate/s);
  child.stdin.write('a\rapp');
  await says(/a\r\n.*app/s);
  project.write({ typed: '' });
  for (const [prompt, typed] of [
    [/"cents": 1.*eny\? /s, 'e'],
    [/Arguments: /, '\x15{"cents":"many"}'],
    [/cents: must be.*eny\? /s, 'e'],
    [/must be.*Arguments: /s, '\x15{"cents":10}'],
    [/"cents": 2.*eny\? /s, 'd'],
    [/Reason/, 'Not now'],
    [/"cents": 3.*eny\? /s, 'y'],
    [/Type a, e or d.*eny\? /s, 'a'],
  ]) {
    await says(prompt);
    child.stdin.write(`${typed}\r`);
  }
  expect(await done).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/with edited arguments.*denied by .*Not now.*\nAll done\./s),
  });
  expect(project.ran('asked', 'pay').map(({ args }) => args.cents)).toEqual([10, 3]);
});

test('a long message that begins as the task did is a new message', async () => {
  const ask = (question) => project.json('run', '--id', 'long', `${'Be brief. '.repeat(30)}${question}`);
  expect([await ask('One?'), await ask('One?'), await ask('Two?')]).toMatchObject([
    { turns: 1 },
    { turns: 1 },
    { turns: 2, text: expect.stringContaining('Two?') },
  ]);
});

test('a task that a guardrail has changed is still known when its command is repeated', async () => {
  project.write({
    'guarded.mjs': `import { anthropic, defineAgent } from 'perdure';
const guardrails = { message: (text) => ({ replace: text.replace('4242', '****') }) };
export default { agents: [defineAgent({ name: 'guarded', model: anthropic('scripted'), guardrails })] };`,
  });
  const run = () => project.json('run', '--id', 'guarded', '--config', 'guarded.mjs', 'Card 4242');
  expect([await run(), await run()]).toMatchObject(Array(2).fill({ text: 'Heard: Card ****', turns: 1 }));
});
