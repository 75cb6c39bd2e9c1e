import { BIN, expectRefusal, Project } from './support';

const project = new Project({
  'perdure.config.mjs': `import { anthropic, defineAgent, defineTool } from 'perdure';
    import { z } from 'zod';
    const tool = (name, run) => defineTool({ name, description: 'Runs.', input: z.object({ n: z.int().default(1) }), run });
    const source = { open: async () => (console.log('opened'), { tools: [tool('remote', () => 'far')] }) };
    const lines = tool('lines', ({ n }) => 'line\\n'.repeat(n));
    setInterval(() => {}, 1000);
    export default { agents: [
      defineAgent({ name: 'a', model: anthropic('m'), tools: [source, lines, tool('who', (_, { context }) => context)] }),
      defineAgent({ name: 'b', model: anthropic('m'), tools: [lines, tool('who', () => 'b')] }),
    ] };`,
});

test('prints what the model would read, opens no source that it does not need, and exits despite a timer', async () => {
  expect(await project.cli('call', 'lines', '{"n":"2"}')).toEqual({ code: 0, stdout: 'line\nline\n\n', stderr: '' });
  expect(await project.cli('call', 'remote')).toEqual({ code: 0, stdout: 'far\n', stderr: 'opened\n' });
});

test('exits 1 with the error that the model would read', async () => {
  const { code, stdout } = await project.cli('call', 'lines', '{"m":1}');
  expect([code, JSON.parse(stdout)]).toMatchObject([1, { error: 'VALIDATION_FAILED', field_errors: [{ field: 'm' }] }]);
});

test('asks which agent only when the tools differ', async () => {
  expectRefusal(await project.cli('call', 'who'), /--agent with one of: a, b/);
  expect(await project.json('call', 'who', '--agent', 'a', '--context', '{"user":7}')).toMatchObject({
    text: '{"user":7}',
  });
});

test('a slow reader gets all of a large output, and one that leaves causes no crash', async () => {
  const into = (reader) =>
    project.launch('sh', ['-c', `("$0" "$1" call lines '{"n":16000}'; echo $? >&2) | ${reader}`, process.execPath, BIN])
      .done;
  expect(Number((await into('(sleep 2; wc -c)')).stdout)).toBe(80_001);
  expect((await into('true')).stderr).toBe('0\n');
});
