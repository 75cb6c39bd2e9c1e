import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Attachment, MessageInput } from '../client';
import { formatBytes, MAX } from '../contracts/rules/sizes';

/** A task or a message with the files that `--attach` named. The client tells their types from their bytes. */
export async function withAttachments(text: string, paths: string[] | undefined): Promise<MessageInput> {
  if (!paths) return text;
  const read = async (path: string): Promise<Attachment> => {
    const found = await stat(path).catch(() => undefined);
    if (!found?.isFile()) throw new Error(`There is no file at ${path}. Check the path after --attach.`);
    if (found.size > MAX.attachmentBytes)
      throw new Error(
        `${path} is over the limit of ${formatBytes(MAX.attachmentBytes)} for an attachment. Split it, or let a tool read it.`,
      );
    return { data: await readFile(path), name: basename(path) };
  };
  return [text, ...(await Promise.all(paths.map(read)))];
}
