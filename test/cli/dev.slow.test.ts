import { build } from 'esbuild';
import { until } from '../support/until';
import { add, call, expectRefusal, task, useProject } from './support';

const project = useProject({ server: false });

const startDev = async (...args) => {
  const dev = project.spawn('dev', '--console-port', '0', '--json', ...args);
  return { ...dev, ...JSON.parse((await dev.says(/^\{.*\n\}/s))[0]) };
};

test('dev loads every edit on one server, and outlives a broken one', async () => {
  const word = (text) => ({ 'src/word.ts': `export { mark } from './mark.mjs';\nexport const word = ${text};` });
  project.write({
    ...word("'one'"),
    'src/mark.mjs': "export const mark = '.';",
    '.env': 'WHO=Ann',
    'edited.ts': `import { anthropic, defineAgent, defineTool, sharedResource } from 'perdure';
import { z } from 'zod';
import { mark, word } from './src/word';
const pool = sharedResource({ open: () => word, close: (it) => console.log('closed', it) });
const run = async () => [await pool.get(), mark, process.env.WHO].join(' ');
const tools = [defineTool({ name: 'say', description: 'Says.', input: z.object({}), run })];
export default { agents: [defineAgent({ name: 'a', model: anthropic('scripted'), tools })] };`,
  });
  const dev = await startDev('--config', 'edited.ts');
  const [url, token] = dev.console.split('/#token=');
  // Through the console's first address and token, which must go on working.
  const api = async (path, body?) => {
    const options = { method: body ? 'POST' : 'GET', body: JSON.stringify(body) };
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json', connection: 'close' };
    return (await fetch(`${url}/api/${path}`, { ...options, headers })).json();
  };
  const ask = async () => {
    const { id } = await api('runs', { agent: 'a', task: task(call('say')) });
    return (await project.json('result', id, '--address', dev.address)).text;
  };
  expect(await ask()).toBe('Heard: one . Ann');

  project.write(word("'two'"));
  await dev.says(/Reloaded a, since src\/word.ts changed/);
  await dev.says(/closed one/);
  expect(await ask()).toBe('Heard: two . Ann');

  project.write(word("require('./later').word"));
  await dev.says(/src\/word.ts(:\d)? could not be loaded.*keeps the code from before/);
  expect(await ask()).toBe('Heard: two . Ann');

  project.write({ 'src/later.ts': "export const word = 'three';" });
  await dev.says(/since src\/later.ts changed/);
  project.write({ 'src/mark.mjs': "export const mark = '!';" });
  await dev.says(/since src\/mark.mjs changed/);
  project.write({ '.env': 'WHO=Bea' });
  await dev.says(/since .env changed/);
  expect(await ask()).toBe('Heard: three ! Bea');
  expect((await dev.kill('SIGINT')).code).toBe(0);
});

test('a run that `run` began says when it has no worker, and goes on under dev', async () => {
  await project.json('run', '--id', 'began', task(add));
  expect((await project.cli('send', 'began', 'And now?')).stderr).toMatch(/No worker has this run.*perdure dev/s);
  expect((await project.cli('show', 'began')).stdout).toMatch(/Used +2 turns/);
  const result = project.spawn('result', 'began');
  await result.says(/No worker has this run/);

  const dev = await startDev();
  expect(await result.done).toMatchObject({ code: 0, stdout: 'Heard: And now?\n' });

  // So does one whose process is killed.
  const killed = project.spawn('run', '--id', 'killed', task(call('gate', { file: 'open' })));
  await until(() => project.ran('killed', 'gate').length);
  await killed.kill('SIGKILL');
  project.write({ open: '' });
  expect(await project.json('result', 'killed')).toMatchObject({ text: 'Heard: open' });

  // A program in a subfolder finds the server, whose port is not the usual one, from an ESM bundle.
  project.write({
    'src/app.ts': `import { createClient } from 'perdure/client';
const client = await createClient();
console.log((await (await client.start('helper', { task: 'Hello' })).result()).text);
await client.close();`,
  });
  const outfile = project.path('out/app.mjs');
  await build({ entryPoints: [project.path('src/app.ts')], outfile, bundle: true, format: 'esm', platform: 'node' });
  expect(await project.launch(process.execPath, [outfile], project.path('out')).done).toEqual({
    code: 0,
    stdout: 'Heard: Hello\n',
    stderr: '',
  });

  // Its worker holds the same pipes, so they close only if that dies too.
  await dev.kill('SIGKILL');
});

test('commands that need only the server work when the config throws', async () => {
  await project.json('run', '--id', 'kept', 'Hello');
  project.write({ 'broken.ts': 'throw new Error("no DB_URL");', 'sealed.ts': 'encryption();' });
  const listed = await project.cli('list', '--config', 'broken.ts');
  expect(listed).toMatchObject({ code: 0, stdout: expect.stringContaining('kept') });
  expect(listed.stderr).toMatch(/^warning: Going on without the config. broken.ts:1 .*no DB_URL\n$/);
  expect(await project.json('result', 'kept', '--config', 'broken.ts')).toMatchObject({ text: 'Heard: Hello' });
  const start = (config) => project.cli('start', 'A secret', '--agent', 'helper', '--config', config);
  expect((await start('broken.ts')).code).toBe(0);
  expect(await start('sealed.ts')).toMatchObject({ code: 1, stderr: expect.stringContaining('not be encrypted') });
  expectRefusal(await project.cli('prune', '--config', 'broken.ts'), /no DB_URL/);
});
