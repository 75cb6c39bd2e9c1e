import { pptx, relationships } from './make-office';
import { indexFile } from './support';

const shape = (type, text, more = '') =>
  `<p:sp><p:ph type="${type}"/><a:p><a:r><a:t>${text}</a:t></a:r>${more}</a:p></p:sp>`;
const points = (name, ...values) =>
  `<c:${name}>${values.map((v, i) => `<c:pt idx="${i}"><c:v>${v}</c:v></c:pt>`).join('')}</c:${name}>`;

test('slides are pages in the order shown, with their titles, notes and charts', async () => {
  const raised = '<a:r><a:rPr baseline="30000"/><a:t>3</a:t></a:r>';
  const deck = pptx(
    [
      shape('ctrTitle', 'Deck'),
      shape('body', '10', raised) + shape('sldNum', '2') + shape('title', 'Plan'),
      shape('title', 'Sales'),
    ],
    {
      'ppt/slides/_rels/slide1.xml.rels': relationships(['chart', '../c.xml'], ['notesSlide', '../n.xml']),
      'ppt/c.xml': `<c:ser>${points('tx', 'Units')}${points('cat', 'East', 'West')}${points('val', 5, 7)}</c:ser>`,
      'ppt/n.xml': shape('body', 'Smile.'),
    },
  );
  expect((await indexFile('a.pptx', deck)).chunks).toMatchObject([
    { page: 2, heading: 'Plan', content: '# Deck\n\n# Plan\n\n10^3' },
    { page: 3, content: '# Sales\n\n|  | East | West |\n| --- | --- | --- |\n| Units | 5 | 7 |\n\nNotes: Smile.' },
  ]);
});

test('a text box follows those above it and to its left, whenever it was added', async () => {
  const box = ([text, x, y]) =>
    `<p:sp><a:xfrm><a:off x="${x}" y="${y}"/><a:ext cx="20" cy="5"/></a:xfrm><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:sp>`;
  const boxes = [
    ['$30', 50, 30],
    ['Basic', 10, 20],
    ['$10', 10, 30],
    ['Pro', 50, 20],
  ];
  expect((await indexFile('a.pptx', pptx([boxes.map(box).join('')]))).texts).toEqual(['Basic\n\n$10\n\nPro\n\n$30']);
});

test('a chart shows its dates and percentages, and each series has its own points', async () => {
  const formatted = (name, code, value) => points(name, value).replace('>', `><c:formatCode>${code}</c:formatCode>`);
  const series = (name, day, share) =>
    `<c:ser>${points('tx', name)}${formatted('xVal', 'd/m/yy', day)}${formatted('yVal', '0%', share)}</c:ser>`;
  const deck = pptx([''], {
    'ppt/slides/_rels/slide1.xml.rels': relationships(['chart', '../c.xml']),
    'ppt/c.xml': series('A', 45717, 0.25) + series('B', 45718, 0.5),
  });
  expect((await indexFile('a.pptx', deck)).texts).toEqual([
    '|  | 2025-03-01 |\n| --- | --- |\n| A | 25% |\n\n|  | 2025-03-02 |\n| --- | --- |\n| B | 50% |',
  ]);
});

test('a hidden slide and an equation are left out with a warning, and a title alone is kept', async () => {
  const equation = '<m:oMath><m:r><m:t>10</m:t></m:r><m:r><m:t>3</m:t></m:r></m:oMath>';
  const hidden = { 'ppt/slides/slide2.xml': `<p:sld show="0">${shape('body', 'Old price')}</p:sld>` };
  const { chunks, report } = await indexFile('a.pptx', pptx(['', shape('title', 'Dose', equation)], hidden));
  expect(chunks).toMatchObject([{ content: '# Dose', page: 2 }]);
  expect(report.warnings.map(({ message }) => message)).toEqual([
    expect.stringContaining('hidden slide 1'),
    expect.stringContaining('equations'),
  ]);
});
