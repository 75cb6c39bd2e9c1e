import { assertMessage } from '../contracts/rules/limits';
import { formatBytes, MAX } from '../contracts/rules/sizes';
import { clip } from '../contracts/rules/text';
import { type AttachedFile, fileNames } from '../contracts/wire/conversation';
import { imageTypeOf } from '../util/image-files';
import { refuseUnknownSettings } from '../util/options';

/** An image (PNG, JPEG, GIF or WebP) or a PDF, of up to 20 MiB. */
export interface Attachment {
  /** The file's bytes, or those as base64. */
  data: Uint8Array | string;
  /** The bytes decide where they say otherwise. */
  mediaType?: string;
  name?: string;
}

/** A task or a message: text, or texts and attachments. The model gets the texts first. */
export type MessageInput = string | readonly (string | Attachment)[];

/** One fits a Temporal payload, as base64. */
const PIECE_BYTES = 2 ** 20;

export interface CheckedFile extends Pick<AttachedFile, 'mediaType' | 'name'> {
  bytes: Buffer;
}

/** Checks a task or a message. `what` starts each error. */
export function readMessage(what: string, given: MessageInput): { text: string; files: CheckedFile[] } {
  const parts: readonly unknown[] = Array.isArray(given) ? given : [given];
  const attached = Array.isArray(given) ? parts.filter((part) => typeof part !== 'string') : [];
  if (attached.length > MAX.attachments)
    throw new Error(`${what} can have ${MAX.attachments} attachments, not ${attached.length}.`);
  const files = attached.map((part, index) => checkFile(Object(part), `${what}: attachment ${index + 1}`));
  const size = files.reduce((sum, { bytes }) => sum + bytes.length, 0);
  if (size > MAX.attachmentsBytes) throw tooLarge(`${what}, with its attachments,`, size, MAX.attachmentsBytes);
  const written = Array.isArray(given) ? parts.filter((part) => typeof part === 'string').join('\n\n') : given;
  const text = files.length && !String(written).trim() ? `Attached: ${fileNames(files).join(', ')}` : written;
  assertMessage(what, text);
  return { text: text.toWellFormed(), files };
}

function tooLarge(what: string, bytes: number, limit: number): Error {
  return new RangeError(
    `${what} is ${formatBytes(bytes)}, over the limit of ${formatBytes(limit)}. Split it, or let a tool read it.`,
  );
}

/** The bytes decide the type, since a file's name often says another. */
function checkFile(file: Partial<Attachment>, place: string): CheckedFile {
  refuseUnknownSettings(file, ['data', 'mediaType', 'name'], place);
  const { data } = file;
  const name = file.name ? clip(String(file.name), 200) : undefined;
  const what = name ? `${place} (${name})` : place;
  if (typeof data !== 'string' && !ArrayBuffer.isView(data))
    throw new Error(`${what} needs data: the file's bytes, or those as base64.`);
  const size = typeof data === 'string' ? Buffer.byteLength(data, 'base64') : data.byteLength;
  if (size > MAX.attachmentBytes) throw tooLarge(what, size, MAX.attachmentBytes);
  const bytes =
    typeof data === 'string' ? Buffer.from(data, 'base64') : Buffer.from(data.buffer, data.byteOffset, size);
  const mediaType = imageTypeOf(bytes) ?? (bytes.subarray(0, 1024).includes('%PDF-') ? 'application/pdf' : undefined);
  if (mediaType) return { mediaType, name, bytes };
  throw new Error(
    `${what} is not a whole PNG, JPEG, GIF, WebP or PDF file. Convert it, or send its text as the message.`,
  );
}

/** Files as a run holds them: small ones in its history, and the rest in the blob store. */
export async function storeFiles(
  files: CheckedFile[],
  put: (piece: Buffer) => Promise<string>,
): Promise<AttachedFile[] | undefined> {
  const stored: AttachedFile[] = [];
  let room: number = MAX.inlineAttachmentBytes;
  for (const { bytes, ...file } of files) {
    const size = Math.ceil(bytes.length / 3) * 4;
    if (size <= room) {
      room -= size;
      stored.push({ ...file, data: bytes.toString('base64') });
      continue;
    }
    const blobs: string[] = [];
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) blobs.push(await put(bytes.subarray(at, at + PIECE_BYTES)));
    stored.push({ ...file, blobs, bytes: size });
  }
  return stored.length ? stored : undefined;
}
