import { dirname } from 'node:path';
import { loadPeer } from '../../../contracts/load-peer';
import { messageOf } from '../../../contracts/text';

/** The text of each page. */
export async function readPdf(bytes: Buffer): Promise<string[]> {
  const { PDFParse } = loadPeer<typeof import('pdf-parse')>('pdf-parse', 'Indexing PDF');
  const pdfjs = dirname(require.resolve('pdfjs-dist/package.json', { paths: [require.resolve('pdf-parse')] }));
  const parser = new PDFParse({
    // A copy, since the parser takes over the memory that it is given.
    data: new Uint8Array(bytes),
    isEvalSupported: false,
    // Without these maps, Chinese, Japanese and Korean text in many fonts is dropped with no error.
    cMapUrl: `${pdfjs}/cmaps/`,
    cMapPacked: true,
  });
  const { pages } = await parser
    .getText()
    .catch((error: Error) => {
      throw new Error(
        error.name === 'PasswordException'
          ? 'It is encrypted. Save a copy without the password.'
          : `It cannot be read as a PDF (${messageOf(error)}). Export or download it again.`,
      );
    })
    .finally(() => parser.destroy());
  if (!pages.some(({ text }) => text.trim()))
    throw new Error('It has no text layer, as in a scanned PDF. Run OCR on it, for example with ocrmypdf.');
  return pages.map(({ text }) => text.replaceAll('\u00ad\n', ''));
}
