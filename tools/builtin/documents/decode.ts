import iconv from 'iconv-lite';

// One code page a script: between those of one script, a short text is too often guessed wrong.
const ENCODINGS = [
  ...['utf-8', 'utf-16', 'utf-16-le', 'utf-16-be', 'utf-32'],
  ...['cp1252', 'cp1251', 'cp932', 'cp949', 'gb18030', 'big5hkscs'],
];

export function decode(bytes: Buffer): string {
  // Its models are megabytes, which a worker that only searches never needs.
  const { chardet } = require('jschardet') as typeof import('jschardet');
  const { encoding } = chardet.detect(bytes, { includeEncodings: ENCODINGS, maxBytes: bytes.length + 1 });
  // It names no encoding for text that starts like a binary format, as "BM25" and "ID3" do.
  const text = iconv.decode(bytes, encoding ?? 'utf-8');
  if (text.includes('\0') || (!encoding && text.includes('\ufffd')))
    throw new Error('It holds binary data, not text. Save it as UTF-8 text, or give it its true extension.');
  return text;
}
