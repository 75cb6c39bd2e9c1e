import { collection, indexer, PRINT_REPORT, reasons } from './support';

const HELVETICA = '/Subtype /Type1 /BaseFont /Helvetica';
const JAPANESE = `/Subtype /Type0 /BaseFont /Mincho /Encoding /UniJIS-UCS2-H /DescendantFonts [<< /Type /Font
  /Subtype /CIDFontType0 /BaseFont /Mincho /FontDescriptor << /Type /FontDescriptor /FontName /Mincho /Flags 6 >>
  /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >>]`;

/** A PDF with a page for each list of lines. */
function pdf(pages: string[][], trailer = '', face = HELVETICA) {
  const font = `<< /Font << /F << /Type /Font ${face} >> >> >>`;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, i) => `${3 + 2 * i} 0 R`).join(' ')}] >>`,
    ...pages.flatMap((lines, i) => {
      const stream = `BT /F 12 Tf 14 TL 50 700 Td ${lines.map((line) => `(${line}) '`).join(' ')} ET`;
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources ${font} /Contents ${4 + 2 * i} 0 R >>`,
        `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [i, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${i + 1} 0 obj\n${object}\nendobj\n`;
  }
  return `${file}${table}trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF\n`;
}

test('a PDF is indexed by page, and one that has no readable text says why', async () => {
  const key = `<${'ab'.repeat(32)}>`;
  const docs = collection({
    'guide.PDF': pdf([['Otters swim.'], [], ['Badgers hiber-', 'nate badly.']]),
    // The octal escapes are 請求 in UCS-2.
    'invoice.pdf': pdf([['\\212\\313\\154\\102']], '', JAPANESE),
    'scan.pdf': pdf([[]]),
    'locked.pdf': pdf([['x']], `/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`),
    'cut.pdf': pdf([['x']]).slice(0, 60),
    'empty.pdf': '',
  });
  // The parser imports an ES module, which jest cannot.
  const report = JSON.parse((await indexer(docs, PRINT_REPORT).ended).stdout);
  expect(reasons(report)).toEqual({
    'scan.pdf': expect.stringContaining('OCR'),
    'locked.pdf': expect.stringContaining('password'),
    'cut.pdf': expect.stringContaining('cannot be read as a PDF'),
    'empty.pdf': expect.stringContaining('empty'),
  });
  expect(await docs.sources('請求書')).toEqual(['invoice.pdf']);
  expect((await docs.search('hibernate')).results).toMatchObject([
    { source: 'guide.PDF', content: 'Badgers hiber-\nnate badly.', metadata: { page: 3 } },
  ]);
});
