import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { clip } from '../../../contracts/text';
import { terms } from '../../search/terms';
import { type Passage, splitSections, splitText } from './chunk';
import { decode } from './decode';
import type { Source } from './find-files';
import { readFrontMatter } from './front-matter';
import { readHtml } from './html';
import { readPdf } from './pdf';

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
export async function toDocument(source: Source, bytes: Buffer, hash: string): Promise<IndexedDocument> {
  const { path } = source;
  const content = await readContent(source, bytes);
  const title = content.title ? clip(tidy(content.title), MAX_TITLE_CHARS) : undefined;
  const { dir, name } = posix.parse(path);
  const tags = [...new Set([...dir.split('/'), ...content.tags].map(toTag))].filter(Boolean);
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

async function readContent(
  { kind }: Source,
  bytes: Buffer,
): Promise<{ title?: string; tags: string[]; passages: Passage[] }> {
  if (kind === 'pdf') {
    const pages = await readPdf(bytes);
    const passages = pages.flatMap((text, i) => splitText(tidy(text)).map((content) => ({ content, page: i + 1 })));
    return { tags: [], passages };
  }
  const { body, title, tags } = readFrontMatter(tidy(decode(bytes)));
  if (kind === 'text') return { title, tags, passages: splitText(body).map((content) => ({ content })) };
  if (kind === 'markdown') {
    // Editors paste images as base64, which would fill hundreds of chunks.
    const text = body.replace(/(data:image\/[\w.+-]{1,30};base64,)[\w+/=]+/g, '$1…');
    return { title, tags, passages: splitSections(text) };
  }
  const page = readHtml(body);
  return { title: title || page.title, tags, passages: splitSections(tidy(page.text)) };
}

/** One spelling for text that reads the same, with no control character to reach a terminal or to end a C string. */
function tidy(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r{0,2}\n|[\r\f\v\u0085\u2028\u2029]/g, '\n')
    .replace(/[^\P{Cc}\t\n]|[\u00ad\u200b\ufeff]/gu, '')
    .replace(/\p{Zs}/gu, ' ')
    .replace(/(?<![ \t])[ \t]+\n/g, '\n')
    .toWellFormed()
    .normalize('NFC');
}

/** Tags are stored and looked up in this form. */
export function toTag(text: string): string {
  return clip(tidy(text).trim().replace(/^#/, '').toLowerCase(), MAX_TAG_CHARS);
}

/** A passage with the title and headings above it, which often name its subject when it does not. */
export function embeddingText(title: string | undefined, { heading, content }: Passage): string {
  return [title, heading, content].filter(Boolean).join('\n');
}

export function sha256(data: string | Buffer): string {
  return createHash('sha256').update(data).digest('base64url');
}
