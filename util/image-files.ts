import { isUint8Array } from 'node:util/types';
import { formatBytes, MAX } from '../contracts/rules/sizes';
import type { ImageType, InlineImage } from '../contracts/wire/outcome';

/** The API refuses a longer side. */
const MOST_PIXELS = 8000;

/** Each type's width and height. `undefined`, or a read past the end, means that the bytes are no whole file of it. */
const MEASURE: Record<ImageType, (bytes: Buffer) => number[] | undefined> = {
  'image/png': (bytes) =>
    holds(bytes, 0, '\x89PNG\r\n\x1a\n') && bytes.includes('IEND')
      ? [bytes.readUInt32BE(16), bytes.readUInt32BE(20)]
      : undefined,
  'image/gif': (bytes) => (holds(bytes, 0, 'GIF8') ? [bytes.readUInt16LE(6), bytes.readUInt16LE(8)] : undefined),
  'image/jpeg': measureJpeg,
  'image/webp': measureWebp,
};

/** An image as the API takes it, or the reason why the API would refuse it. */
export function encodeImage({
  data,
  mediaType,
}: {
  data: Uint8Array | string;
  mediaType: ImageType;
}): InlineImage | string {
  if (!Object.hasOwn(MEASURE, mediaType)) return `its type is none of ${Object.keys(MEASURE).join(', ')}`;
  if (typeof data !== 'string' && !isUint8Array(data)) return 'its data is neither bytes nor base64';
  const size = typeof data === 'string' ? data.length : Math.ceil(data.length / 3) * 4;
  if (!size) return 'it is empty';
  if (size > MAX.imageBytes)
    return `it is ${formatBytes(size)} as base64, over the limit of ${formatBytes(MAX.imageBytes)}`;
  if (typeof data === 'string' && /[^\w+/=\s-]/.test(data)) return 'its data is not base64';
  const bytes =
    typeof data === 'string' ? Buffer.from(data, 'base64') : Buffer.from(data.buffer, data.byteOffset, data.length);
  const sides = measure(mediaType, bytes);
  if (!sides || sides.includes(0)) return `its bytes are not a whole ${mediaType} file`;
  if (Math.max(...sides) > MOST_PIXELS)
    return `it is ${sides.join(' by ')} pixels, over the limit of ${MOST_PIXELS} a side`;
  return { mediaType, data: bytes.toString('base64') };
}

/** The type that a whole image file's bytes show. */
export function imageTypeOf(bytes: Buffer): ImageType | undefined {
  return (Object.keys(MEASURE) as ImageType[]).find((type) => measure(type, bytes));
}

function measure(mediaType: ImageType, bytes: Buffer): number[] | undefined {
  try {
    return MEASURE[mediaType](bytes);
  } catch {
    return undefined;
  }
}

function holds(bytes: Buffer, at: number, text: string): boolean {
  return bytes.toString('latin1', at, at + text.length) === text;
}

function measureJpeg(bytes: Buffer): number[] | undefined {
  if (!holds(bytes, 0, '\xff\xd8\xff')) return undefined;
  for (let at = 2; bytes[at] === 0xff; ) {
    const marker = bytes.readUInt8(at + 1);
    const startsFrame = marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker);
    if (startsFrame)
      return bytes.includes('\xff\xd9', at, 'latin1')
        ? [bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)]
        : undefined;
    at += marker === 0xff ? 1 : 2 + bytes.readUInt16BE(at + 2);
  }
  return undefined;
}

function measureWebp(bytes: Buffer): number[] | undefined {
  if (!holds(bytes, 0, 'RIFF') || !holds(bytes, 8, 'WEBP') || bytes.readUInt32LE(4) + 8 > bytes.length)
    return undefined;
  if (holds(bytes, 12, 'VP8X')) return [bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1];
  if (holds(bytes, 12, 'VP8 ')) return [bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff];
  const packed = bytes.readUInt32LE(21);
  return holds(bytes, 12, 'VP8L') ? [(packed & 0x3fff) + 1, ((packed >> 14) & 0x3fff) + 1] : undefined;
}
