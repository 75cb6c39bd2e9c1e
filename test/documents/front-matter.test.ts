import { collection, reasons } from './support';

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

test('broken front matter is reported with its line', async () => {
  const { report } = await read('---\ntags: [a]\ntitle: Otters: a guide\n---\notter');
  expect(reasons(report)['a.md']).toMatch(/front matter.*line 3.*quotes/);
});
