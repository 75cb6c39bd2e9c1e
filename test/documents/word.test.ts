import { docx } from './make-office';
import { indexFile } from './support';

const run = (text, style = '') => `<w:r><w:rPr>${style}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;

test('Word gives headings, raised and struck text, and accepts tracked changes', async () => {
  const body = `<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>${run('Doses')}</w:p>
    <w:p>${run('10')}${run('3', '<w:vertAlign w:val="superscript"/>')}${run(' for ')}${run('4', '<w:strike/>')}
    <w:del><w:r><w:delText>5</w:delText></w:r></w:del><w:ins>${run(' 6 days')}</w:ins></w:p>`;
  expect((await indexFile('a.docx', docx(body))).chunks).toMatchObject([
    { heading: 'Doses', content: '# Doses\n\n10^3 for [deleted: 4] 6 days' },
  ]);
});

test('fields show their values, doubly struck text is marked, and hidden text is left out', async () => {
  const body = `<w:p>${run('# of days: ')}<w:fldSimple w:instr="REF days">${run('30')}</w:fldSimple>${run(' secret', '<w:b/><w:vanish/>')}
    ${run(' 60', '<w:dstrike/>')}${run(' net', '<w:vanish w:val="0"/>')}</w:p>`;
  expect((await indexFile('a.docx', docx(body))).texts).toEqual(['\\# of days: 30 [deleted: 60] net']);
});

test('clauses and lists have the numbers that Word shows', async () => {
  const level = ([format, text], i) =>
    `<w:lvl w:ilvl="${i}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`;
  const levels = [
    ['decimal', '%1.'],
    ['decimal', '%1.%2'],
    ['lowerLetter', '(%3)'],
    ['upperRoman', '%4.'],
    ['bullet', 'o'],
  ];
  const numbering = `<w:abstractNum w:abstractNumId="0">${levels.map(level).join('')}</w:abstractNum>
    <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
    <w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="3"><w:startOverride w:val="48"/></w:lvlOverride></w:num>`;
  const inList = (depth, list = 1) => `<w:numPr><w:ilvl w:val="${depth}"/><w:numId w:val="${list}"/></w:numPr>`;
  const styles = `<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/><w:pPr>${inList(0)}</w:pPr></w:style>`;
  const heading = '<w:pStyle w:val="Heading1"/>';
  const body = [
    [heading, 'Fees'],
    [inList(1), 'Due'],
    [`<w:pPrChange w:id="1"><w:pPr>${inList(1)}</w:pPr></w:pPrChange>`, 'Aside'],
    [`${inList(1)}<w:rPr><w:del w:id="2"/></w:rPr>`, ''],
    ['', 'Plain'],
    [inList(1), 'Late'],
    [inList(2), 'First'],
    [inList(3, 2), 'Old'],
    [inList(3, 2), 'Older'],
    [inList(4), 'Point'],
    [heading, 'Notice'],
    [inList(1), 'Written'],
  ].map(([properties, text]) => `<w:p><w:pPr>${properties}</w:pPr>${run(text)}</w:p>`);
  const { texts } = await indexFile('a.docx', docx(body.join(''), { numbering, styles }));
  expect(texts.map((text) => text.split(/\n+ */))).toEqual([
    ['# 1. Fees', '1.1 Due', 'Aside', 'Plain', '1.2 Late', '(a) First', 'XLVIII. Old', 'XLIX. Older', '* Point'],
    ['# 2. Notice', '2.1 Written'],
  ]);
});
