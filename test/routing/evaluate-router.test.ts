import { evaluateRouter } from '../../tools/routing/evaluate-router';

const tools = ['alpha', 'beta', 'gamma'].map((name) => ({ name, description: '', inputSchema: {} }));
const fixed = () => ({ rank: jest.fn(async (_query, all, k) => all.slice(0, k).map(({ name }) => name)) });

test('averages recall over queries and lists the misses', async () => {
  const queries = [
    { query: 'one', gold: ['alpha', 'alpha'] },
    { query: 'two', gold: ['beta', 'gamma'] },
  ];
  expect(await evaluateRouter(fixed(), tools, queries, [2, 1])).toEqual({
    queries: 2,
    recall: [
      { k: 1, recall: 0.5 },
      { k: 2, recall: 0.75 },
    ],
    misses: [{ ...queries[1], missed: ['gamma'], ranked: ['alpha', 'beta'] }],
  });
});

test.each([
  [[['alpha'], ['gama']], [1], /Query 2 .*"gama" is not in the catalog. The nearest names are gamma/],
  [[[]], [1], /gold is empty/],
  [[], [1], /no queries/],
  [[['alpha']], [0], /at least 1/],
])('refuses gold %j at %j before ranking anything', async (golds, ks, expected) => {
  const router = fixed();
  const queries = golds.map((gold) => ({ query: 'q', gold }));
  await expect(evaluateRouter(router, tools, queries, ks)).rejects.toThrow(expected);
  expect(router.rank).not.toHaveBeenCalled();
});
