import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mcpTools } from 'perdure';
import { agent, call, done, useRig } from '../support/runs';
import { until } from '../support/until';
import { listed, tempFolder } from './servers';

const rig = useRig();

test('a tool that the server adds reaches new runs with no restart', async () => {
  const script = join(tempFolder(), 'script.json');
  const offer = (...names) =>
    writeFileSync(script, JSON.stringify({ pages: [{ tools: names.map((name) => listed(name)) }] }));
  offer('first');
  const server = mcpTools({
    name: 'm',
    command: process.execPath,
    args: [join(__dirname, 'scripted-server.mjs'), script],
  });
  const model = ({ tools, turn }) =>
    turn === 1 && tools.some(({ name }) => name === 'm_later') ? call('m_later') : done;
  const made = agent(model, { tools: [server] });
  const { run, client } = await rig.start(made);
  expect((await run.result()).usage.toolCalls).toBe(0);
  offer('first', 'later');
  await until(async () => (await (await client.start('agent', { task: 'Go.' })).result()).usage.toolCalls);
  expect(made.read()[0].name).toBe('later');
  await rig.reset();
});
