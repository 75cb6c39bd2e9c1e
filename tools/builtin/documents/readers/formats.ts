import { readCsv } from './csv';
import { readDocx } from './docx';
import { readHtml } from './html';
import { readJson } from './json';
import { readPdf } from './pdf';
import { readPptx } from './pptx';
import { MAX_TEXT_BYTES, type Reader } from './reader';
import { readRst } from './rst';
import { readMarkdown, readPlainText } from './text';
import { readXlsx } from './xlsx';

export interface FileFormat {
  extensions: string[];
  read: Reader;
  /** Raise it when the same bytes give other chunks. An update then reads such files again. */
  version: number;
  maxBytes: number;
}

const MAX_BINARY_BYTES = 256 * 2 ** 20;

export const FORMATS: FileFormat[] = [
  { extensions: ['.md', '.markdown', '.mdx'], read: readMarkdown, version: 2, maxBytes: MAX_TEXT_BYTES },
  { extensions: ['.txt', '.text'], read: readPlainText, version: 1, maxBytes: MAX_TEXT_BYTES },
  { extensions: ['.rst'], read: readRst, version: 1, maxBytes: MAX_TEXT_BYTES },
  { extensions: ['.html', '.htm', '.xhtml'], read: readHtml, version: 2, maxBytes: MAX_TEXT_BYTES },
  { extensions: ['.csv', '.tsv'], read: readCsv, version: 1, maxBytes: MAX_TEXT_BYTES },
  { extensions: ['.json', '.jsonl'], read: readJson, version: 1, maxBytes: MAX_TEXT_BYTES },
  { extensions: ['.pdf'], read: readPdf, version: 2, maxBytes: MAX_BINARY_BYTES },
  { extensions: ['.docx'], read: readDocx, version: 1, maxBytes: MAX_BINARY_BYTES },
  { extensions: ['.xlsx'], read: readXlsx, version: 1, maxBytes: MAX_BINARY_BYTES },
  { extensions: ['.pptx'], read: readPptx, version: 1, maxBytes: MAX_BINARY_BYTES },
];
