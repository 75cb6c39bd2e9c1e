import { indexFile } from './support';

test.each([
  ['10<sup>3</sup>, 2<sup>n+1</sup>, 5<sup>-2</sup>', '10^3, 2^(n+1), 5^-2'],
  ['2<sup>2<sup>n</sup></sup>, 100<a href="#note"><sup>1</sup></a>', '2^(2^n), 100^[1]'],
  ['<math><msup><mn>10</mn><mn>3</mn></msup><mo>+</mo><mfrac><mn>1</mn><mn>2</mn></mfrac></math>', '10^3+(1/2)'],
  ['</p><p style="text-decoration:line-through">Free', '[deleted: Free]'],
  [
    'City <input value="Oslo"><input type=hidden value=7><select><option>A<option selected>B</select>',
    'City [Oslo]\nA\nB (selected)',
  ],
  ['# of seats in row # 4', '\\# of seats in row # 4'],
  ['101<sub>2</sub>, V<sub>max</sub>', '101₂, V_(max)'],
  ['the 1<sup>st</sup> Acme<sup>®</sup>', 'the 1st Acme®'],
  ['<del>10</del> <ins>20</ins>', '[deleted: 10] [inserted: 20]'],
  ['<s>10</s><strike>15</strike>20', '[deleted: 10][deleted: 15]20'],
  [
    '<span style="text-decoration: line-through">9</span> m<span style="vertical-align: super">2</span>',
    '[deleted: 9] m^2',
  ],
  ['<input type=checkbox checked>Paid <input type=checkbox>Sent', '[x] Paid [ ] Sent'],
])('HTML %s keeps its meaning', async (html, text) => {
  expect((await indexFile('a.html', `<p>${html}</p>`)).texts).toEqual([text]);
});

test('a formula is found as it is typed', async () => {
  const { docs } = await indexFile('a.html', 'CO<sub>2</sub> at 10<sup>3</sup>');
  expect([await docs.sources('CO2'), await docs.sources('103')]).toEqual([['a.html'], []]);
});

test.each([
  '<meta charset="windows-1252">',
  '<meta http-equiv=Content-Type content="text/html; charset=ISO-8859-1">',
  '<?xml version="1.0" encoding="windows-1252"?>',
])('HTML is read in the encoding of %s', async (head) => {
  const { texts } = await indexFile('a.html', Buffer.from(`${head}<p>\x93Caf\xe9\x94 \x805`, 'latin1'));
  expect(texts).toEqual(['“Café” €5']);
});

test.each([
  ['a.md', '# Refunds\n\n&nbsp;\n\n# Fees\nTwo euros.'],
  ['a.md', '# Refunds\n\u00a0\n<br>\n\n---\n<!-- later -->\n# Fees\nTwo euros.'],
  ['a.md', '# Refunds\n**&nbsp;**\n<p class="x">&#8194;</p>\n<!--\nlater\n-->\n# Fees\nTwo euros.'],
  ['a.rst', 'Refunds\n=======\n\n.. _fees:\n\nFees\n====\nTwo euros.'],
  ['a.md', '# Fees\nTwo euros.\n# Refunds\n&#160;'],
  ['a.html', '<h2>Fees</h2>Two euros.<h2>Refunds</h2><p>&nbsp;</p><ul><li>&nbsp;</ul>'],
  ['a.html', '<h2>Refunds</h2><table><tr><td>&nbsp;<td>&nbsp;</table><h2>Fees</h2>Two euros.'],
])('a heading over nothing has no chunk of its own in %s: %j', async (name, content) => {
  const { chunks } = await indexFile(name, content);
  expect(chunks).toMatchObject([{ heading: 'Fees', content: expect.stringContaining('Two euros.') }]);
});

test('a file of nothing but a heading is reported', async () => {
  expect(await indexFile('a.md', '# Refunds\n\n&nbsp;')).toMatchObject({
    texts: [],
    reason: expect.stringContaining('only headings'),
  });
});

test('JSON gives each value with its path, and numbers as they were written', async () => {
  const json = '{"plans": [{"name": "Zo\\u00eb", "id": 9007199254740993}, {"fee": 1.10, "tags": ["a"], "end": null}]}';
  expect((await indexFile('a.json', json)).texts).toEqual([
    'plans[0].name: Zoë\nplans[0].id: 9007199254740993\n\nplans[1].fee: 1.10\nplans[1].tags[0]: a\nplans[1].end: null',
  ]);
  expect((await indexFile('a.jsonl', '{"a": 1}\r\n{"a": 2}\r\n')).texts).toEqual(['a: 1\n\na: 2']);
});

test.each([
  ['{\n"a": 1\n"b": 2}', /comma expected on line 3/],
  ['{"a": 1}\n{"a": }', /value expected on line 2/],
  ['['.repeat(50_000), /limit of 400/],
])('bad JSON %# is reported', async (json, reason) => {
  expect((await indexFile('a.json', json)).reason).toMatch(reason);
});

test('reStructuredText has its headings, and a comment in code is none', async () => {
  const rst =
    '=====\nGuide\n=====\n\nIntro.\n\nSetup\n~~~~~\n\nRun::\n\n   # first\n   make\n\nUse\n~~~\n10\\ :sup:`3`';
  expect((await indexFile('a.rst', rst)).chunks).toMatchObject([
    { heading: 'Guide', content: '# Guide\n\nIntro.' },
    { heading: 'Guide > Setup', content: expect.stringContaining('# first') },
    { heading: 'Guide > Use', content: '## Use\n10^3' },
  ]);
});
