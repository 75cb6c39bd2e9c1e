import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { clip } from '../../../contracts/rules/text';
import { terms } from '../../search/terms';
import type { Passage } from './chunk';
import type { SourceFile } from './find-files';
import { tidy, type Warn } from './readers/reader';

export interface IndexedDocument {
  path: string;
  hash: string;
  title?: string;
  tags: string[];
  chunks: (Passage & { terms: string; digest: string })[];
}

export const MAX_TAG_CHARS = 255;
const MAX_TAGS = 200;
const MAX_TITLE_CHARS = 200;

/** Turns a file into what the index stores. It throws the cause and the remedy for a file that cannot be read. */
export async function toDocument(
  source: SourceFile,
  bytes: Buffer,
  hash: string,
  warn: Warn,
): Promise<IndexedDocument> {
  const { path } = source;
  const content = await source.format.read(bytes, warn);
  const title = content.title ? clip(tidy(content.title), MAX_TITLE_CHARS) : undefined;
  const { dir, name } = posix.parse(path);
  const tags = [...new Set([...dir.split('/'), ...(content.tags ?? [])].map(toTag))].filter(Boolean);
  if (tags.length > MAX_TAGS)
    throw new Error(`It has ${tags.length} tags, over the limit of ${MAX_TAGS}. Remove some.`);
  const chunks = content.passages.map((passage) => {
    const text = embeddingText(title, passage);
    // A hyphen that ends a line may belong to the word or not, so both readings are searchable.
    const rejoined =
      text
        .match(/(?<!\p{L})\p{L}+-\n\p{L}+/gu)
        ?.join(' ')
        .replaceAll('-\n', '') ?? '';
    // The name is no part of the digest, so that a renamed file keeps its vectors.
    return { ...passage, terms: terms(`${name}\n${text}\n${rejoined}`).join(' '), digest: sha256(text) };
  });
  return { path, hash, title, tags, chunks };
}

/** Tags are stored and looked up in this form. */
export function toTag(text: string): string {
  return clip(tidy(text).trim().replace(/^#/, '').toLowerCase(), MAX_TAG_CHARS);
}

/** A passage with the title and headings above it, which often name its subject when it does not. */
export function embeddingText(title: string | undefined, { heading, content }: Passage): string {
  return [title, heading, content].filter(Boolean).join('\n');
}

/** What the index keeps to tell whether a file must be read again: its reader's version, unless the first, and its hash. */
export function contentHash({ format }: SourceFile, bytes: Buffer): string {
  return format.version > 1 ? `${format.version}:${sha256(bytes)}` : sha256(bytes);
}

function sha256(data: string | Buffer): string {
  return createHash('sha256').update(data).digest('base64url');
}
