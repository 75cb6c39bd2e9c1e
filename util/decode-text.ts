import { isUtf8 } from 'node:buffer';

const BYTE_ORDER_MARK_BYTES = 3;
const HTML_HEAD_BYTES = 16_384;

/**
 * A file's text, in the encoding that its byte order mark names, or that an HTML page declares, or else in UTF-8.
 * Nothing is guessed: bytes that are not text in that encoding give `undefined`.
 */
export function decodeText(bytes: Buffer, { html = false }: { html?: boolean } = {}): string | undefined {
  const { decodeBuffer } = require('encoding-sniffer') as typeof import('encoding-sniffer');
  const maxBytes = html ? HTML_HEAD_BYTES : BYTE_ORDER_MARK_BYTES;
  const text = decodeBuffer(bytes, { defaultEncoding: 'utf-8', maxBytes });
  return text.includes('\0') || (text.includes('\ufffd') && !isUtf8(bytes)) ? undefined : text;
}
