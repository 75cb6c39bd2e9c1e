import { docx, sheetRows, xlsx, zip } from './make-office';
import { indexFile } from './support';

const styles = `<numFmts><numFmt numFmtId="164" formatCode="d/m/yy\\ h:mm"/><numFmt numFmtId="165" formatCode="00000"/>
  <numFmt numFmtId="166" formatCode="&quot;$&quot;#,##0.00"/><numFmt numFmtId="167" formatCode="0.00;[Red]0.00"/></numFmts>
  <cellXfs>${[0, 14, 164, 9, 165, 166, 20, 45, 167].map((id) => `<xf numFmtId="${id}"/>`).join('')}</cellXfs>`;
const strings = '<si><r><t>m</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r><rPh><t>x</t></rPh></si>';
const withCell = (cell, settings = '') =>
  indexFile('a.xlsx', xlsx(`${sheetRows([['Value']])}<row>${cell}</row>`, { styles, strings, settings }));

test.each([
  ['<c s="1"><v>45717</v></c>', '2025-03-01'],
  ['<c s="2"><v>45717.395833333336</v></c>', '2025-03-01 09:30'],
  ['<c s="6"><v>0.75</v></c>', '18:00'],
  ['<c s="7"><v>0.003125</v></c>', '04:30'],
  ['<c s="8"><v>-5</v></c>', '-5.00'],
  ['<c s="3"><v>0.15</v></c>', '15%'],
  ['<c s="4"><v>2134</v></c>', '02134'],
  ['<c s="5"><f>A9*2</f><v>1234.5</v></c>', '$1,234.50'],
  ['<c><v>0.30000000000000004</v></c>', '0.3'],
  ['<c t="str"><f>A9</f><v>R&amp;D</v></c>', 'R&D'],
  ['<c t="b"><v>0</v></c>', 'FALSE'],
  ['<c t="e"><v>#DIV/0!</v></c>', '#DIV/0!'],
  ['<c t="s"><v>0</v></c>', 'm^2'],
])('the Excel cell %s reads %s', async (cell, text) => {
  expect((await withCell(cell)).texts).toEqual([`# Prices\n\n| Value |\n| --- |\n| ${text} |`]);
});

test('a workbook may count its days from 1904', async () => {
  const { texts } = await withCell('<c s="1"><v>44255</v></c>', '<workbookPr date1904="1"/>');
  expect(texts[0]).toContain('| 2025-03-01 |');
});

test('a formula with no saved result and a hidden sheet each give a warning', async () => {
  const { texts, report } = await withCell('<c><f>SUM(B1:B9)</f><v/></c>');
  expect(texts[0]).toContain('| =SUM(B1:B9) |');
  expect(report.warnings.map(({ message }) => message)).toEqual([
    expect.stringContaining('no saved result'),
    expect.stringContaining('hidden sheet "Old"'),
  ]);
});

test('cells keep their columns across gaps, and a merged cell holds for its rows', async () => {
  const row = (r, cells) =>
    `<row r="${r}">${Object.entries(cells)
      .map(([c, v]) => `<c r="${c}${r}"><v>${v}</v></c>`)
      .join('')}</row>`;
  const rows = row(2, { B: 1, C: 2, XFD: 3 }) + row(3, { B: 4, XFD: 5 }) + row(4, { C: 6 });
  const { texts } = await indexFile('a.xlsx', xlsx(rows, { after: '<mergeCell ref="B3:B4"/>' }));
  expect(texts).toEqual(['# Prices\n\n| 1 | 2 | 3 |\n| --- | --- | --- |\n| 4 |  | 5 |\n| 4 | 6 |  |']);
});

test('the 0 that a program gives a formula that it cannot calculate is no result', async () => {
  const cell = '<c><f>1+2</f><v>0</v></c>';
  expect((await withCell(cell, '<calcPr fullCalcOnLoad="1"/>')).texts[0]).toContain('| =1+2 |');
  expect((await withCell(cell)).texts[0]).toContain('| 0 |');
});

const merged = async (rows, ranges) =>
  (
    await indexFile(
      'a.xlsx',
      xlsx(sheetRows(rows.map((row) => row.split(','))), {
        after: ranges.map((ref) => `<mergeCell ref="${ref}"/>`).join(''),
      }),
    )
  ).texts;

test('a header of two rows becomes one, and a merged block holds for each of its cells', async () => {
  const rows = ['Sales,,', 'Land,2024,', ',H1,H2', 'Peru,closed,', 'Chile,,'];
  expect(await merged(rows, ['A1:C1', 'A2:A3', 'B2:C2', 'B4:C5'])).toEqual([
    '# Prices\n\nSales\n\n| Land | 2024 H1 | 2024 H2 |\n| --- | --- | --- |\n| Peru | closed | closed |\n| Chile | closed | closed |',
  ]);
});

test('a row of data under a merged header stays a row', async () => {
  const [text] = await merged(['Name,,Age', 'Ann,Lee,30', 'Bob,Ray,40'], ['A1:B1']);
  expect(text).toContain('| Name | Name | Age |\n| --- | --- | --- |\n| Ann | Lee | 30 |');
});

/** An archive whose list of parts states another size for the last one. */
function stating(size: number, archive: Buffer) {
  archive.writeUInt32LE(size, archive.lastIndexOf('PK\x01\x02', undefined, 'latin1') + 24);
  return archive;
}

describe.each(['docx', 'xlsx', 'pptx'])('a .%s file', (extension) => {
  test.each([
    ['that unpacks too far', stating(2 ** 30, zip({ 'a.png': 'x' })), /unpacks to 1024 MiB, over the limit of 512 MiB/],
    ['with too much XML', stating(200 * 2 ** 20, zip({ 'a.xml': 'x' })), /Its XML unpacks to 200 MiB, over the limit/],
    ['that understates a size', stating(9, zip({ '_rels/.rels': ' '.repeat(2 ** 20) })), /damaged.*too many bytes/],
    ['with a password', Buffer.from('d0cf11e0a1b11ae1', 'hex'), /password/],
    ['that is cut short', docx('').subarray(0, 200), /damaged/],
    ['that is another zip', zip({ 'a.txt': 'x' }), /not what its extension says/],
  ])('%s is refused', async (_, bytes, reason) => {
    expect((await indexFile(`a.${extension}`, bytes)).reason).toMatch(reason);
  });
});

test('a small workbook that repeats a long text past the limit is refused', async () => {
  const bytes = xlsx('<row><c t="s"><v>0</v></c></row>'.repeat(5000), {
    strings: `<si><t>${'x'.repeat(32_000)}</t></si>`,
  });
  expect((await indexFile('a.xlsx', bytes)).reason).toContain('over the limit of 128 MiB');
});
