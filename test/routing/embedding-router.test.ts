import { embeddingRouter } from '../../tools/routing/embedding-router';

const tools = Object.entries({
  pay: 'Settles an invoice.',
  mail: 'Writes a letter.',
  forecast: 'Weather by town.',
}).map(([name, description]) => ({ name, description, inputSchema: {} }));

function setUp() {
  const senses = [/invoice|bill/, /letter/, /weather|umbrella/i];
  const embed = jest.fn(async (texts) => texts.map((text) => senses.map((sense) => (sense.test(text) ? 3 : 0))));
  return { embed, router: embeddingRouter({ embeddings: { model: 'fake', embed } }) };
}

test('ranks by meaning, by words, and a named tool first', async () => {
  const { router } = setUp();
  expect(await router.rank('Do I need an umbrella?', tools, 1)).toEqual(['forecast']);
  expect(await router.rank('town', tools, 1)).toEqual(['forecast']);
  expect(await router.rank('weather in town, by mail', tools, 2)).toEqual(['mail', 'forecast']);
});

test('embeds each tool once, across concurrent queries and changed catalogs', async () => {
  const { router, embed } = setUp();
  await Promise.all([router.rank('q', tools, 1), router.rank('q', structuredClone(tools), 1)]);
  await router.rank('q', [...tools, { name: 'new', description: 'New.', inputSchema: {} }], 1);
  expect(embed.mock.calls.flat(2).filter((text) => text !== 'q')).toHaveLength(4);
});

test('rejects while the embedder is down, and then recovers', async () => {
  const { router, embed } = setUp();
  embed.mockRejectedValueOnce(new Error('down'));
  await expect(router.rank('bill', tools, 1)).rejects.toThrow('down');
  expect(await router.rank('bill', tools, 1)).toEqual(['pay']);
});

test('refuses to compare vectors of different lengths', async () => {
  const { router, embed } = setUp();
  await router.rank('bill', tools, 1);
  embed.mockResolvedValueOnce([[1]]);
  await expect(router.rank('bill', tools, 1)).rejects.toThrow('changed in length');
});
