import { realpath, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { clip, messageOf } from '../../../contracts/rules/text';
import { refuseUnknownSettings } from '../../../util/options';
import type { Embedder } from '../../search/embeddings';
import { contentHash, type IndexedDocument, toDocument } from './document';
import { findFiles, readSource, reasonFor, type SourceFile } from './find-files';
import { DEFAULT_INDEX, explain } from './index-file';
import { type IndexWriter, withWriter } from './index-writer';

export interface IndexOptions {
  /** Read with its subfolders. An index holds one folder. */
  folder: string;
  /** Default `.perdure/documents.db`. */
  index?: string;
  /** Adds semantic search. The index remembers the model and refuses another. */
  embeddings?: Embedder;
  onProgress?(progress: IndexProgress): void;
}

/** `reading` counts files. `embedding` follows it and counts chunks. */
export interface IndexProgress {
  phase: 'reading' | 'embedding';
  done: number;
  total: number;
}

export interface SkippedFile {
  /** A file or a subfolder, relative to the folder. */
  path: string;
  /** The cause and the remedy. */
  reason: string;
  /** Set when the index still holds what was last read from it. */
  kept?: true;
}

/** A file that was indexed in spite of a fault, or only in part. */
export interface IndexWarning {
  path: string;
  message: string;
}

/** `added`, `updated`, `removed` and `unchanged` count files. */
export interface IndexReport {
  added: number;
  updated: number;
  removed: number;
  unchanged: number;
  /** In the whole index. */
  chunks: number;
  skipped: SkippedFile[];
  /** About the files that this update read. Left out when there are none. */
  warnings?: IndexWarning[];
  /** `hybrid` is semantic and lexical search, fused. */
  mode: 'hybrid' | 'bm25';
}

/** Searches wait while a transaction is open, so each stays short. */
const CHUNKS_IN_TRANSACTION = 500;

/**
 * Brings an index up to date with a folder of documents. It is safe to interrupt: a search sees each document old or
 * new, and the next update does what is left, embedding included. The empty `.lock` file beside the index can stay.
 *
 * Front matter's `title` and `description` are searchable. Its tags are a list or text with commas, and
 * `tags: rate limits` gives the phrase and each word. A leading `{ … }` is front matter only if it is valid JSON with a
 * title or a tag field.
 */
export async function indexDocuments(options: IndexOptions): Promise<IndexReport> {
  refuseUnknownSettings(options, ['folder', 'index', 'embeddings', 'onProgress'], 'indexDocuments');
  const { embeddings, onProgress } = options;
  const folder = await realFolder(options.folder);
  const index = resolve(options.index ?? DEFAULT_INDEX);
  return withWriter<IndexReport>(index, folder, embeddings?.model, async (writer) => {
    const files = await updateFiles(writer, folder, index, onProgress);
    if (embeddings)
      await writer.embedMissing(embeddings, (done, total) => onProgress?.({ phase: 'embedding', done, total }));
    return { ...files, chunks: await writer.finish(), mode: embeddings ? 'hybrid' : 'bm25' };
  }).catch((error: unknown) => {
    throw explain(error, index);
  });
}

async function realFolder(folder: string): Promise<string> {
  try {
    if (!(await stat(folder)).isDirectory()) throw new Error('it is a file');
    return await realpath(folder);
  } catch (error) {
    throw new Error(`Cannot index ${folder}: ${messageOf(error)}. Give the folder that holds the documents.`);
  }
}

async function updateFiles(
  writer: IndexWriter,
  folder: string,
  index: string,
  onProgress: IndexOptions['onProgress'],
): Promise<Omit<IndexReport, 'chunks' | 'mode'>> {
  const known = await writer.hashes();
  const gone = new Set(known.keys());
  const counts = { added: 0, updated: 0, unchanged: 0 };
  const skipped: SkippedFile[] = [];
  const warnings: IndexWarning[] = [];
  const { sources, ignored, unreadable } = await findFiles(folder, await realpath(index));
  const pending: IndexedDocument[] = [];
  let pendingChunks = 0;

  // A fault can pass, and what was indexed may be the only readable copy: keep it, and say so.
  function keep(path: string, error: unknown, held: string[]): void {
    const kept = held.filter((file) => gone.delete(file)).length > 0;
    skipped.push({ path, reason: reasonFor(error), ...(kept && { kept }) });
  }

  async function read(source: SourceFile): Promise<void> {
    const { path } = source;
    const bytes = await readSource(folder, source);
    // Times and sizes survive `cp -p` and change with each checkout. Only the bytes tell.
    const hash = contentHash(source, bytes);
    if (hash === known.get(path)) counts.unchanged++;
    else {
      const messages = new Set<string>();
      const document = await toDocument(source, bytes, hash, (message) => messages.add(clip(message, 500)));
      for (const message of messages) warnings.push({ path, message });
      if (!document.chunks.length)
        return void skipped.push({ path, reason: 'It holds no text, or only headings. Fill it or remove it.' });
      counts[known.has(path) ? 'updated' : 'added']++;
      pending.push(document);
      pendingChunks += document.chunks.length;
    }
    gone.delete(path);
  }

  for (const { path, error } of unreadable) {
    const held = [...gone].filter((file) => `${file}/`.startsWith(`${path}/`));
    keep(path, error, held);
  }
  for (const [done, source] of sources.entries()) {
    onProgress?.({ phase: 'reading', done, total: sources.length });
    await read(source).catch((error: unknown) => keep(source.path, error, [source.path]));
    if (pendingChunks < CHUNKS_IN_TRANSACTION) continue;
    await writer.write(pending.splice(0));
    pendingChunks = 0;
  }
  await writer.write(pending, [...gone]);
  onProgress?.({ phase: 'reading', done: sources.length, total: sources.length });
  return {
    ...counts,
    removed: gone.size,
    skipped: [...skipped, ...ignored].sort((a, b) => (a.path < b.path ? -1 : 1)),
    ...(warnings.length > 0 && { warnings }),
  };
}
