import { add, BIN, call, play, task, useProject } from './support';

const project = useProject();
const pay = call('pay', { cents: 5 });

test('each piped line is a message, and --id goes on with the conversation', async () => {
  const first = await project.pipe(`${task(add)}\r\n\r\nAnd then?\r\n`, 'chat', '--id', 'piped');
  expect(first).toMatchObject({ code: 0, stdout: 'Heard: 3\nHeard: And then?\n' });
  expect(first.stderr).toMatch(/✓ add.*perdure chat --id piped/s);
  const second = await project.pipe('Last', 'chat', '--id', 'piped');
  expect(second).toMatchObject({ code: 0, stdout: 'Heard: 3\nHeard: And then?\nHeard: Last\n' });
});

test('a reply shows as it is written, and a failed one is withdrawn', async () => {
  let attempts = 0;
  project.api.script('scripted', () =>
    attempts++ ? { text: ['Right', ' words'] } : { text: ['Wrong', '\x1b[2J start'], paceMs: 200, fault: 'drop' },
  );
  const { stdout, stderr } = await project.pipe('Hello', 'chat').finally(() => project.api.script('scripted', play));
  expect(stdout).toBe('Wrong start\nRight words\n');
  expect(stderr).toContain('That text was withdrawn');
});

test('a piped line decides a call only if it is a decision', async () => {
  const left = await project.pipe(`${task(pay)}\nhurry up\n`, 'chat', '--id', 'asks');
  expect(left).toMatchObject({ code: 1, stderr: expect.stringContaining('perdure approve asks') });
  expect(project.ran('asks', 'pay')).toEqual([]);
  expect(await project.pipe('approve\n', 'chat', '--id', 'asks')).toMatchObject({ code: 0, stdout: 'Heard: paid 5\n' });
});

(process.platform === 'linux' ? test : test.skip)('at a terminal, it takes turns and asks inline', async () => {
  const command = `'${process.execPath}' '${BIN}' chat`;
  const { child, says, done } = project.launch('script', ['-qec', command, '/dev/null']);
  for (const [prompt, typed] of [
    [/> /, `${task(pay)}\r`],
    [/eny\? /, 'a\r'],
    [/Heard: paid 5.*> /s, 'Thanks\r'],
    [/Heard: Thanks.*> /s, '\x04'],
  ]) {
    await says(prompt);
    child.stdin.write(typed);
  }
  expect(await done).toMatchObject({ code: 0, stdout: expect.stringContaining('perdure chat --id helper-') });
});

(process.platform === 'linux' ? test : test.skip)('Ctrl-D at a question leaves, and the call waits', async () => {
  const command = `'${process.execPath}' '${BIN}' chat`;
  const { child, says, done } = project.launch('script', ['-qec', command, '/dev/null']);
  await says(/> /);
  child.stdin.write(`${task(pay)}\r`);
  await says(/eny\? /);
  child.stdin.write('\x04');
  expect((await done).stdout).toMatch(/This run waits.*perdure chat --id helper-/s);
});
