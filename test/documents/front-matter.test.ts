import { collection } from './support';

async function read(text) {
  const docs = collection({ 'a.md': text });
  const report = await docs.update();
  return { report, result: (await docs.search('otter')).results[0] };
}

test.each([
  '---\ntitle: Zoo\ntags: [api, 1.10]\n---\n',
  '---\ntitle: "Zoo"\ntags:\n  - API\n  - 1.10\n  -\n...\n',
  '---\ntitle: Zoo\ntags:\n\t- api\n\t- 1.10\n---\n',
  '\n--- \n# a comment\nTitle: Zoo\nTags: api, 1.10\n--- \n\n',
  '---\ntitle: Zoo\ntags: ~\ncategory: "#api"\nkeywords: 1.10\n---\n',
  '---\ndate created: 2025-01-01\ntitle: Zoo\ntags: [api, 1.10]\n---\n',
  '+++\ntitle = "Zoo"\ntags = ["api", "1.10"]\n+++\n',
  '+++\ntitle = "Zoo"\n[taxonomies]\ntags = ["api", "1.10"]\n+++\n',
  '{\n  "title": "Zoo",\n  "tags": ["api", "1.10"]\n}\n',
])('%j gives the title and the tags', async (head) => {
  const { result } = await read(`${head}An otter.`);
  expect(result).toMatchObject({ content: 'An otter.', metadata: { title: 'Zoo', tags: ['1.10', 'api'] } });
});

test('tags parted by spaces are found whole and one by one', async () => {
  const { result } = await read('---\ntags: rate limits\n---\notter');
  expect(result.metadata.tags).toEqual(['limits', 'rate', 'rate limits']);
});

test.each([
  '---\nAn otter swims.\n---\nMore.',
  '---\ntitle: otter, never closed',
  '---\n\n# The otter\n\n---\n',
  '{\n  "otter": 5\n}\n\nThat is the setting.',
  '{\n  if (otter) { title: b: c; }\n}\nThat is the code.',
])('%j is text, and none of it is lost', async (text) => {
  expect((await read(text)).result.content).toContain('otter');
});

test.each([
  '---\ntags: [a, b]\ntitle: Refunds: how they work\n---\n',
  '---\ntags:\n- a\n- b\ntitle: Refunds: how they work\ndate: 2025-01-01\n---\n',
  '---\ntitle: "Refunds: how they work"\ntags: [a, b\n---\n',
  '+++\ntags = ["a", "b"]\ntitle = Refunds: how they work\n+++\n',
])('%j is not valid, and is indexed with a warning', async (head) => {
  const { report, result } = await read(`${head}otter`);
  expect(result).toMatchObject({ content: 'otter', metadata: { title: 'Refunds: how they work', tags: ['a', 'b'] } });
  expect(report).toMatchObject({
    skipped: [],
    warnings: [{ path: 'a.md', message: expect.stringMatching(/front matter.*quotes/) }],
  });
});

test('a warning names the line, and what gave no field stays as text', async () => {
  const { report, result } = await read('---\ntags: [a]\nNote: otter: a guide\n---\nMore.');
  expect(report.warnings[0].message).toContain('line 3');
  expect(result.content).toBe('Note: otter: a guide\n\nMore.');
});
