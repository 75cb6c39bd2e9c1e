import { pdf } from './make-pdf';
import { collection, indexer, PRINT_REPORT, reasons } from './support';

const JAPANESE = `/Subtype /Type0 /BaseFont /Mincho /Encoding /UniJIS-UCS2-H /DescendantFonts [<< /Type /Font
  /Subtype /CIDFontType0 /BaseFont /Mincho /FontDescriptor << /Type /FontDescriptor /FontName /Mincho /Flags 6 >>
  /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >>]`;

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
  expect(report.warnings).toEqual([{ path: 'guide.PDF', message: expect.stringMatching(/OCR.*Pages: 2\.$/) }]);
  expect(await docs.sources('請求書')).toEqual(['invoice.pdf']);
  expect((await docs.search('hibernate')).results).toMatchObject([
    { source: 'guide.PDF', content: 'Badgers hiber-\nnate badly.', metadata: { page: 3 } },
  ]);
});
