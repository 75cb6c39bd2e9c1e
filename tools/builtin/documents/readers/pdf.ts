import { dirname } from 'node:path';
import { messageOf } from '../../../../contracts/rules/text';
import { loadPeer } from '../../../../util/load-peer';
import { splitText } from '../split-text';
import { type PdfAnnotation, type PdfTextItem, pageText } from './pdf-page';
import { type FileContent, tidy, type Warn } from './reader';

/** The document of PDF.js, which pdf-parse wraps. Its own methods give neither positions nor form fields. */
interface PdfDocument {
  numPages: number;
  getPage(number: number): Promise<{
    getTextContent(): Promise<{ items: PdfTextItem[] }>;
    getAnnotations(): Promise<PdfAnnotation[]>;
    cleanup(): void;
  }>;
}

/** Reads each page's text in reading order, with the values of its form fields in their places. */
export async function readPdf(bytes: Buffer, warn: Warn): Promise<FileContent> {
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
  const pages = await (parser as unknown as { load(): Promise<PdfDocument> })
    .load()
    .then(readPages)
    .catch((error: Error) => {
      throw new Error(
        error.name === 'PasswordException'
          ? 'It is encrypted. Save a copy without the password.'
          : `It cannot be read as a PDF (${messageOf(error)}). Export or download it again.`,
      );
    })
    .finally(() => parser.destroy());
  if (!pages.some((text) => text.trim()))
    throw new Error('It has no text layer, as in a scanned PDF. Run OCR on it, for example with ocrmypdf.');
  const blank = pages.flatMap((text, i) => (text.trim() ? [] : i + 1));
  if (blank.length)
    warn(`Some pages have no text layer. If they are scans, run OCR on it. Pages: ${blank.join(', ')}.`);
  return { passages: pages.flatMap((text, i) => splitText(tidy(text)).map((content) => ({ content, page: i + 1 }))) };
}

async function readPages(document: PdfDocument): Promise<string[]> {
  const pages: string[] = [];
  for (let number = 1; number <= document.numPages; number++) {
    const page = await document.getPage(number);
    const { items } = await page.getTextContent();
    pages.push(pageText(items, await page.getAnnotations()).replaceAll('\u00ad\n', ''));
    page.cleanup();
  }
  return pages;
}
