import { messageOf } from '../../../contracts/text';
import { loadPeer } from '../../load-peer';

/** The text of each page. */
export async function readPdf(bytes: Buffer): Promise<string[]> {
  const { PDFParse } = loadPeer<typeof import('pdf-parse')>('pdf-parse', 'Indexing PDF');
  // A copy, since the parser takes over the memory that it is given.
  const parser = new PDFParse({ data: new Uint8Array(bytes), isEvalSupported: false });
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
  // Typesetting parts words at the ends of lines, and neither half would match a query.
  return pages.map(({ text }) => text.replace(/(?<=\p{Ll})[-\u00ad]\n(?=\p{Ll})/gu, ''));
}
