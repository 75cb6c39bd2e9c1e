import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expectRefusal, Project } from './support';

const config = (field) => `import { anthropic, defineAgent, defineTool } from 'perdure';
  import { z } from 'zod';
  const tool = (name, description) =>
    defineTool({ name, description, effect: 'read', input: z.object({ ${field}: z.boolean().describe('A switch.') }), run() {} });
  const tools = [tool('weather', 'Give the forecast of rain for a city.'), tool('parcel', 'Track a delivery by its number.')];
  export default { agents: [defineAgent({ name: 'a', model: anthropic('m'), tools })] };`;

test('lint fails on a breaking change against the lock file, until it is forced', async () => {
  const project = new Project({ 'perdure.config.mjs': config('before') });
  expectRefusal(await project.cli('lint', '--lock', 'typo.json'), /no lock file at typo.json/);
  expect(await project.json('lint', '--update')).toMatchObject({ findings: [], lockWritten: true });
  project.write({ 'perdure.config.mjs': config('after') });
  const broken = await project.cli('lint', '--update');
  expect(broken).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/error a\/parcel \(breaking-change\).*is unchanged/s),
  });
  expect(await project.json('lint', '--update', '--force')).toMatchObject({ findings: [], lockWritten: true });
});

test('lint reads a catalog with no config', async () => {
  const { code, stdout } = await new Project({ 'tools.json': '[{"name":"mute"}]' }).cli(
    'lint',
    '--catalog',
    'tools.json',
  );
  expect([code, stdout]).toEqual([1, expect.stringContaining('error mute (missing-description)')]);
});

test('route ranks a query, and measures recall', async () => {
  const queries = '{"query":"will it rain","gold":["weather"]}\n{"query":"umbrella?","gold":["weather"]}';
  const project = new Project({ 'perdure.config.mjs': config('on'), 'queries.jsonl': queries });
  expect(await project.json('route', 'track my delivery', '--top', '1')).toEqual({ ranked: ['parcel'], pinned: [] });
  expect((await project.cli('route', '--eval', 'queries.jsonl')).stdout).toMatch(
    /Missed weather for: umbrella\?.*Recall at 10: 50.0%/s,
  );
});

test('index embeds in batches, with the key from the environment', async () => {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { input } = await json(request);
    requests.push([request.headers.authorization, input.length]);
    response.end(JSON.stringify({ data: input.map((text, index) => ({ index, embedding: [1, text.length] })) }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const project = new Project({ 'docs/a.md': 'An otter.', 'docs/b.md': 'A heron.' });
  const endpoint = ['--embeddings-url', `http://127.0.0.1:${server.address().port}/v1`, '--embeddings-model', 'm'];
  project.env.PERDURE_EMBEDDINGS_API_KEY = 'dummy';
  const { stdout } = await project.cli('index', 'docs', ...endpoint, '--embeddings-batch-size', '1');
  server.close();
  expect(stdout).toContain('by meaning and by words');
  expect(requests).toEqual(Array(2).fill(['Bearer dummy', 1]));
});

test('index fails with the reason when nothing can be read, and prints warnings', async () => {
  const project = new Project({ 'docs/.DS_Store': 'x', 'docs/old.doc': 'x' });
  for (const flags of [[], ['--json']])
    expect(await project.cli('index', 'docs', ...flags)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Nothing in docs could be read. old.doc: Its type is not indexed'),
    });
  project.write({ 'docs/a.md': '---\ntitle: Refunds: how they work\n---\nBy card.' });
  expect(await project.cli('index', 'docs')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Warning for a.md.*1 added/s),
  });
});

test('index builds what search_documents reads, and names what it skipped', async () => {
  const project = new Project({
    'docs/limits.md': '# Limits\nA token bucket refills steadily.',
    'docs/photo.xyz': 'x',
    'perdure.config.mjs': `import { anthropic, defineAgent } from 'perdure';
      import { documentSearchTool } from 'perdure/tools';
      export default { agents: [defineAgent({ name: 'a', model: anthropic('m'), tools: [documentSearchTool({})] })] };`,
  });
  expect(await project.cli('index', 'docs')).toEqual({
    code: 0,
    stdout: expect.stringMatching(/Skipped photo.xyz.*1 added/s),
    stderr: '',
  });
  expect((await project.cli('call', 'search_documents', '{"query":"bucket"}')).stdout).toContain('refills steadily');
});
