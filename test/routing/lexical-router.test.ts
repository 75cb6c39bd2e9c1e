import { lexicalRouter } from '../../tools/routing/lexical-router';
import { perCatalog } from '../../tools/routing/per-catalog';

const tool = (name, description, inputSchema = {}) => ({ name, description, inputSchema });
const tools = [
  tool('fetchHTTPStatus', 'Probes an endpoint.'),
  tool('refund', 'Returns money for cancelled orders.'),
  tool('airqualityforecast', 'Pollution by town.'),
  tool('convert', 'Changes units.', { $defs: { unit: { enum: ['kelvin'] } } }),
  tool('light_on', 'Switches the lamp on.'),
  tool('light_off', 'Switches the lamp off.'),
  tool('repos', 'Lists GitHub projects.'),
  tool('tenki', '都市の天気予報を取得します'),
  tool('rot', 'จองตั๋วรถไฟ'),
  tool('math.sum', 'Adds.'),
  tool('sum', 'Math sum: a sum in math.'),
];

test.each([
  ['camelCase', 'http', 'fetchHTTPStatus'],
  ['stems', 'cancelling my order', 'refund'],
  ['run-together names', 'quality', 'airqualityforecast'],
  ['typos', 'polution', 'airqualityforecast'],
  ['values deep in a schema', 'in kelvin', 'convert'],
  ['particles', 'switch the lamp off', 'light_off'],
  ['compounds', 'github', 'repos'],
  ['Japanese', '東京の天気は？', 'tenki'],
  ['Thai', 'อยากจองรถไฟไปเชียงใหม่', 'rot'],
  ['a name among better matches', 'Probe the endpoint HTTP status with `light_on`.', 'light_on'],
  ['a dotted name', 'Call math.sum.', 'math.sum'],
  ['a request after a long paste', `${'zzz '.repeat(200_000)} money back`, 'refund'],
])('finds a tool by %s', async (_, query, expected) => {
  expect(await lexicalRouter().rank(query, tools, 1)).toEqual([expected]);
});

test.each(['', 'the and of', 'zebra'])('offers nothing for %j', async (query) => {
  expect(await lexicalRouter().rank(query, tools, 5)).toEqual([]);
});

test('notices a catalog that grew in place', async () => {
  const [router, growing] = [lexicalRouter(), []];
  expect(await router.rank('money', growing, 5)).toEqual([]);
  growing.push(...tools);
  expect(await router.rank('money', growing, 5)).toEqual(['refund']);
});

test('indexes equal catalogs once, and forgets the least recent past its budget', async () => {
  const build = jest.fn(() => ({ bytes: 30 * 2 ** 20 }));
  const indexOf = perCatalog(build);
  await Promise.all([indexOf(tools), indexOf(structuredClone(tools))]);
  await indexOf(structuredClone(tools));
  expect(build).toHaveBeenCalledTimes(1);
  for (const type of ['string', 'number']) await indexOf([tool('a', 'A', { type })]);
  await indexOf(tools);
  expect(build).toHaveBeenCalledTimes(4);
});

test('a value in the query finds a parameter of its kind, and a match brings in its namesakes', async () => {
  const named = (name, description) => ({ name, description, inputSchema: { type: 'object' } });
  const tools = [
    named('weigh', 'Weighs.'),
    named('download', 'Takes a URL.'),
    named('play_track', 'Listen.'),
    named('play_album', 'Whole.'),
  ];
  expect(await lexicalRouter().rank('https://example.com', tools, 4)).toEqual(['download']);
  expect(await lexicalRouter().rank('listen', tools, 4)).toEqual(['play_track', 'play_album']);
});
