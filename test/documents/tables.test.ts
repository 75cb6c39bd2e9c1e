import { docx, pptx, sheetRows, slideTable, wordTable, xlsx } from './make-office';
import { indexFile } from './support';

const ROWS = [['Part', 'Price'], ...Array.from({ length: 120 }, (_, i) => [`Steel bolt no ${i}`, `${i}.50`])];
const line = (cells) => `| ${cells.join(' | ')} |`;
const HEADER = '| Part | Price |\n| --- | --- |\n';
const padded = ROWS.map((cells) => line(cells.map((cell) => cell.padEnd(20))));
const border = `+${'-'.repeat(22)}+${'-'.repeat(22)}+`;
const rule = `${'='.repeat(20)} =====`;

test.each(
  [
    ['a.md', `# Parts\n\nIn euros.\n${padded.toSpliced(1, 0, line(['-'.repeat(20), '-----'])).join('\n')}\n\nThe end.`],
    ['a.html', `<table>${ROWS.map((cells) => `<tr><td>${cells.join('</td><td>')}</td></tr>`).join('')}</table>`],
    [
      'unclosed.html',
      `<table><thead><tr><th>Part<th>Price<tbody>${ROWS.slice(1)
        .map(([a, b]) => `<tr><td><p>${a}<td>${b}`)
        .join('')}</table>`,
    ],
    ['a.csv', ROWS.join('\n')],
    ['a.tsv', ROWS.map((cells) => cells.join('\t')).join('\n')],
    ['grid.rst', `${border}\n${padded.map((row) => `${row}\n${border}\n`).join('')}`],
    ['simple.rst', [rule, ...ROWS.map(([a, b]) => `${a.padEnd(21)}${b}`).toSpliced(1, 0, rule), rule].join('\n')],
    [
      'list.rst',
      `.. list-table::\n   :header-rows: 1\n\n${ROWS.map(([a, b]) => `   * - ${a}\n     - ${b}\n`).join('')}`,
    ],
    [
      'csv.rst',
      `.. csv-table::\n   :header: "Part", "Price"\n   :widths: 9, 1\n\n${ROWS.slice(1)
        .map(([a, b]) => `   "${a}", ${b}\n`)
        .join('')}`,
    ],
    ['a.docx', docx(wordTable(ROWS))],
    ['a.xlsx', xlsx(sheetRows(ROWS))],
    ['a.pptx', pptx([slideTable(ROWS)])],
  ].map(([name, content]) => ({ name, content })),
)('each chunk of a long table in $name has the header', async ({ name, content }) => {
  const { texts } = await indexFile(name, content);
  expect(texts.length).toBeGreaterThan(2);
  expect(texts.filter((text) => text.length > 1500 || !text.includes(HEADER))).toEqual([]);
  expect(texts.flatMap((text) => text.match(/^\| Steel.*/gm))).toEqual(ROWS.slice(1).map(line));
});

test('a row too wide for its header names each column, and each chunk names the row', async () => {
  const names = Array.from({ length: 150 }, (_, i) => `Measure ${i}`);
  const { texts } = await indexFile('a.csv', `Id,${names}\nA7,${names.map((_, i) => i * 2)}`);
  expect(texts.map((text) => text.split('\n')[0])).toEqual(['Id: A7', 'Id: A7']);
  expect(texts.flatMap((text) => text.split('\n').slice(1))).toEqual(names.map((name, i) => `${name}: ${i * 2}`));
});

test('a table in a block of code gains no header', async () => {
  const { texts } = await indexFile('a.md', `\`\`\`\n${HEADER}${ROWS.slice(1).map(line).join('\n')}\n\`\`\``);
  expect(texts.filter((text) => text.includes(HEADER))).toHaveLength(1);
});

test('merged cells of HTML hold for each row and column that they span', async () => {
  const { texts } = await indexFile(
    'a.html',
    `<table><caption>Sales</caption><tr><th rowspan=2>Land</th><th colspan=2>2024</th></tr><tr><th>Q1</th><th>Q2</th></tr>
     <tr><td rowspan=2>Peru</td><td>1</td><td>a|b</td></tr><tr><td></td><td>4</td></tr></table>After.`,
  );
  expect(texts).toEqual([
    'Sales\n| Land | 2024 Q1 | 2024 Q2 |\n| --- | --- | --- |\n| Peru | 1 | a\\|b |\n| Peru |  | 4 |\n\nAfter.',
  ]);
});

test('a table that lays out a page keeps its sections', async () => {
  const { chunks } = await indexFile('a.html', '<table><tr><td>Menu<td><h2>One</h2>a<h2>Two</h2>b</table>');
  expect(chunks.map(({ heading }) => heading)).toEqual([null, 'One', 'Two']);
});

const PEOPLE = '| Name | Fee | Note |\n| --- | --- | --- |\n| Zoë | 1,50 | two lines |\n| Bob |  | a "b"; c |';
test.each([
  ['commas', 'Name,Fee,Note\nZoë,"1,50","two\nlines"\nBob,,"a ""b""; c"\n'],
  ['semicolons, a mark and CRLF', '\ufeffName;Fee;Note\r\nZoë;1,50;"two\r\nlines"\r\nBob;;"a ""b""; c"\r\n'],
  ["Excel's directive", 'sep=;\nName;Fee;Note\nZoë;1,50;two lines\nBob;;"a ""b""; c"'],
  ['tabs in UTF-16', Buffer.from('\ufeffName\tFee\tNote\nZoë\t1,50\ttwo lines\nBob\t\ta "b"; c', 'utf16le')],
  ['spaces, empty rows and columns', ',Name, Fee, Note,\n,,,,\n\n,Zoë, "1,50" , two lines,\n,Bob,,a "b"; c'],
])('CSV with %s', async (_, content) => {
  expect((await indexFile('a.csv', content)).texts).toEqual([PEOPLE]);
});

test('a title above a CSV header is not taken for it', async () => {
  const { texts } = await indexFile('a.csv', 'Fees, by name\n\nName;Fee\nZoë;1,50\nBob;2,50');
  expect(texts).toEqual(['Fees, by name\n\n| Name | Fee |\n| --- | --- |\n| Zoë | 1,50 |\n| Bob | 2,50 |']);
});

test('a table in a block quote repeats its header', async () => {
  const quoted = (text) => text.replace(/^(?=.)/gm, '> ');
  const { texts } = await indexFile('a.md', quoted(HEADER + ROWS.slice(1).map(line).join('\n')));
  expect(texts.map((text) => text.startsWith(quoted(HEADER)))).toEqual([true, true, true]);
});

test('merged cells of a reStructuredText grid hold for each row and column that they span', async () => {
  const rst = `
+------+----+----+
| Land | H1 | H2 |
+======+====+====+
| Peru | 1  | 2  |
|      +----+----+
|      | 3  | 4  |
+------+----+----+
| All       | 6  |
+-----------+----+`;
  expect((await indexFile('a.rst', rst)).texts).toEqual([
    '| Land | H1 | H2 |\n| --- | --- | --- |\n| Peru | 1 | 2 |\n| Peru | 3 | 4 |\n| All | All | 6 |',
  ]);
});

test('a table under another has its own header, and an empty row alone begins none', async () => {
  const { texts } = await indexFile(
    'a.csv',
    'Part,Price\nBolt,1\n\nNut,n/a\nPin,2\nRod,3\n\nStaff\nName,Age\nAnn,30\nBob,40',
  );
  expect(texts).toEqual([
    `${HEADER}| Bolt | 1 |\n| Nut | n/a |\n| Pin | 2 |\n| Rod | 3 |\n\nStaff\n\n| Name | Age |\n| --- | --- |\n| Ann | 30 |\n| Bob | 40 |`,
  ]);
});

test('a quote that never closes is reported', async () => {
  expect((await indexFile('a.csv', 'a,b\n1,"2\n3,4')).reason).toMatch(/Quote Not Closed.*Close each quote/);
});
