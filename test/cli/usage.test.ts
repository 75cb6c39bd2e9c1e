import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN, expectRefusal, Project, ROOT } from './support';

const project = new Project().withAgents();

test('help lists every command, as the manual does, and loads none', async () => {
  project.write({ 'spy.js': "process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')));" });
  const { code, stdout, stderr } = await project.launch(process.execPath, ['-r', './spy.js', BIN, '--help']).done;
  expect(code).toBe(0);
  expect(stderr).toContain('commander');
  expect(stderr).not.toMatch(/commands\/|@temporalio|zod|jiti/);
  const manual = readFileSync(join(ROOT, 'docs/reference/cli.md'), 'utf8');
  for (const file of readdirSync(join(ROOT, 'cli/commands'))) {
    expect(stdout).toContain(`\n  ${file.slice(0, -3)} `);
    expect(manual).toContain(`### \`perdure ${file.slice(0, -3)}`);
  }
});

test.each([
  [['lst'], /Did you mean .*list/],
  [['run', 'x', '--turns', '1.5'], /--turns.*whole number/],
  [['run', 'x', '--context', '[]'], /--context.*JSON object/],
  [['worker', '--grace', '20'], /--grace.*30s/],
  [['raise', 'id'], /Name a limit/],
])('perdure %j is a usage error', async (args, message) => {
  expect(await project.cli(...args)).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
});

test.each([
  ['UTF-16', Buffer.from('\ufeffAdd', 'utf16le'), /task.txt is not UTF-8 text. Save it as UTF-8/],
  ['UTF-16 with no mark', Buffer.from('Add', 'utf16le'), /holds NUL bytes.*Save it as UTF-8/],
  ['blank', '\ufeff\r\n', /task.txt is empty/],
  ['too large', 'x'.repeat(2 ** 20 + 1), /over the limit of 1 MiB/],
])('a task file that is %s is refused', async (_, content, message) => {
  project.write({ 'task.txt': content });
  expectRefusal(await project.cli('start', '--file', 'task.txt'), message);
});

test('a worker with no server says how to get one', async () => {
  expectRefusal(await project.cli('worker'), /perdure dev.*TEMPORAL_ADDRESS/);
});
