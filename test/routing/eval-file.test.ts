import { readEvalFile } from '../../tools/routing/read-eval-file';
import { scratchFile } from '../catalog/scratch';

const queries = [
  { query: 'Café bill', gold: ['pay'] },
  { query: 'Post it', gold: ['mail'] },
];
const [first, second] = queries.map((query) => JSON.stringify(query));

test.each([
  ['an object', JSON.stringify({ queries }, null, 2)],
  ['an array', JSON.stringify(queries)],
  ['JSON Lines', `${first}\n${second}`],
  ['JSON Lines from Windows', `\ufeff${first}\r\n\r\n${second}\r\n`],
  ['JSON Lines under a comment', `// billing\n${first}\n${second}`],
  ['typed JSON', `[ // billing\n${first},\n{"query": "Post it", "gold": "mail"},\n]`],
])('reads %s', async (_, text) => {
  expect(await readEvalFile(scratchFile(text))).toEqual({ queries });
});

test('reads a single line, and tools where there are some', async () => {
  expect(await readEvalFile(scratchFile(first))).toEqual({ queries: [queries[0]] });
  const tools = ['pay', 'mail'].map((name) => ({ name, description: 'D.', inputSchema: { type: 'object' } }));
  expect(await readEvalFile(scratchFile(JSON.stringify({ tools, queries })))).toEqual({ tools, queries });
});

test.each([
  [/line 3: this is not valid JSON/, `${first}\n\n{"query": "x" "gold": "y"}\n${second}`],
  [/line 2: "gold" must be/, `${first}\n{"query": "x"}`],
  [/line 2: "query" is missing/, `[\n{"question": "x", "gold": "y"}]`],
  [/line 2: the gold tool "pay" .* pays/, `{"tools": [{"name": "pays"}], "queries": [\n${first}]}`],
  [/"gold" appears twice/, '{"query": "x", "gold": "a", "gold": "b"}'],
  [/holds no queries/, ' \n'],
  [/Save it again as UTF-8/, Buffer.from(first, 'latin1')],
  [/limit of 400 levels/, '['.repeat(100_000)],
  [/Cannot read .*no such file/, undefined],
])('explains a bad file: %s', async (expected, content) => {
  await expect(readEvalFile(scratchFile(content))).rejects.toThrow(expected);
});
