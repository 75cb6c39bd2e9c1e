import { mkdir, realpath } from 'node:fs/promises';
import { dirname, relative, resolve, sep } from 'node:path';
import type { Embedder } from '../../search/embeddings';
import { embeddingText, type IndexedDocument } from './document';
import {
  connect,
  type IndexConnection,
  type IndexState,
  isBusy,
  LENGTH_SPAN,
  readState,
  refuseOtherModel,
  SCHEMA,
  toBlob,
} from './index-file';

const VECTORS_IN_BATCH = 64;

/**
 * Gives `update` the only writer of an index. Each change is a transaction, so a crash leaves every document whole.
 * The journal is not WAL, which keeps the index one file that can be copied, or searched on a read-only disk.
 */
export async function withWriter<Result>(
  path: string,
  folder: string,
  model: string | undefined,
  update: (writer: IndexWriter) => Promise<Result>,
): Promise<Result> {
  await mkdir(dirname(path), { recursive: true });
  const home = await realpath(dirname(path));
  const fromIndex = relative(home, folder).split(sep).join('/');
  const db = connect(path);
  // A transaction on an empty database serves as the lock, since the system frees it when its process dies.
  const lock = connect(`${path}.lock`);
  try {
    await lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE').catch((error: unknown) => {
      throw isBusy(error)
        ? new Error(`Another indexer is updating ${path}. Wait for it to end, then try again.`)
        : error;
    });
    await db.exec('PRAGMA busy_timeout = 60000');
    const found = await readState(db, path);
    const state = found ?? { folder: fromIndex, finished: 0, model: null, dimensions: null };
    if (state.folder !== fromIndex)
      throw new Error(
        `The index ${path} holds the folder ${resolve(home, state.folder)}, not ${folder}. ` +
          'Give this folder an index of its own, or delete that index to start over.',
      );
    refuseOtherModel(state, path, model);
    if (!found)
      await transaction(db, async () => {
        await db.exec(SCHEMA);
        await db.run('INSERT INTO state (folder, finished) VALUES (?, 0)', fromIndex);
      });
    return await update(new IndexWriter(db, path, state));
  } finally {
    db.close();
    lock.close();
  }
}

async function transaction(db: IndexConnection, change: () => Promise<unknown>): Promise<void> {
  await db.exec('BEGIN EXCLUSIVE');
  try {
    await change();
    await db.exec('COMMIT');
  } catch (error) {
    // After a full disk, SQLite has already rolled back.
    await db.exec('ROLLBACK').catch(() => {});
    throw error;
  }
}

export class IndexWriter {
  constructor(
    private readonly db: IndexConnection,
    private readonly path: string,
    private readonly state: IndexState,
  ) {}

  /** The content hash of each indexed file, by path. */
  async hashes(): Promise<Map<string, string>> {
    const rows = await this.db.all<{ path: string; hash: string }>('SELECT path, hash FROM documents');
    return new Map(rows.map(({ path, hash }) => [path, hash]));
  }

  async write(documents: readonly IndexedDocument[], removed: readonly string[] = []): Promise<void> {
    if (!documents.length && !removed.length) return;
    await transaction(this.db, async () => {
      for (const path of [...removed, ...documents.map((document) => document.path)]) await this.remove(path);
      let serial = (await this.db.all<{ serial: number }>('SELECT serial FROM state'))[0]?.serial ?? 0;
      for (const document of documents) {
        await this.insert(document, serial + 1);
        serial += document.chunks.length;
      }
      await this.db.run('UPDATE state SET finished = 0, serial = ?', serial);
    });
  }

  private async remove(path: string): Promise<void> {
    await this.tally(path, -1);
    await this.db.run('DELETE FROM chunk_terms WHERE rowid IN (SELECT id FROM chunks WHERE path = ?)', path);
    for (const table of ['chunks', 'tags', 'documents']) await this.db.run(`DELETE FROM ${table} WHERE path = ?`, path);
  }

  private async insert({ path, hash, title, tags, chunks }: IndexedDocument, serial: number): Promise<void> {
    await this.db.run('INSERT INTO documents VALUES (?, ?, ?)', path, hash, title ?? null);
    for (const tag of tags) await this.db.run('INSERT INTO tags VALUES (?, ?)', path, tag);
    for (const [i, { digest, heading = null, page = null, content, terms }] of chunks.entries()) {
      const id = (serial + i) * LENGTH_SPAN + Math.min(terms.split(' ').length, LENGTH_SPAN - 1);
      await this.db.run(
        'INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?, ?)',
        id,
        path,
        i + 1,
        digest,
        heading,
        page,
        content,
      );
      await this.db.run('INSERT INTO chunk_terms (rowid, terms) VALUES (?, ?)', id, terms);
    }
    await this.tally(path, 1);
  }

  private async tally(path: string, sign: 1 | -1): Promise<void> {
    await this.db.run(
      `UPDATE state SET (chunks, length) = (
         SELECT state.chunks + ?2 * count(*), state.length + ?2 * total(id % ${LENGTH_SPAN}) FROM chunks WHERE path = ?1)`,
      path,
      sign,
    );
  }

  /** Vectors are kept by the digest of their text, so a renamed or edited file pays only for its new passages. */
  async embedMissing(embedder: Embedder, onProgress: (done: number, total: number) => void): Promise<void> {
    const missing = await this.db.all<{ id: number }>(
      'SELECT min(id) AS id FROM chunks WHERE digest NOT IN (SELECT digest FROM vectors) GROUP BY digest ORDER BY 1',
    );
    for (let done = 0; done < missing.length; done += VECTORS_IN_BATCH) {
      onProgress(done, missing.length);
      const batch = await this.db.all<{ digest: string; title?: string; heading?: string; content: string }>(
        `SELECT digest, title, heading, content FROM chunks JOIN documents USING (path)
         WHERE id IN (SELECT value FROM json_each(?))`,
        JSON.stringify(missing.slice(done, done + VECTORS_IN_BATCH).map(({ id }) => id)),
      );
      const vectors = await embedder.embed(batch.map((chunk) => embeddingText(chunk.title, chunk)));
      const dimensions = vectors[0]?.length ?? 0;
      refuseOtherModel(this.state, this.path, embedder.model, dimensions);
      await transaction(this.db, async () => {
        // The model is recorded with its first vectors, so that a mistyped name does not claim the index.
        await this.db.run('UPDATE state SET finished = 0, model = ?, dimensions = ?', embedder.model, dimensions);
        for (const [i, { digest }] of batch.entries())
          await this.db.run('INSERT INTO vectors VALUES (?, ?)', digest, toBlob(vectors[i] as number[]));
      });
      Object.assign(this.state, { model: embedder.model, dimensions });
    }
    if (missing.length) onProgress(missing.length, missing.length);
  }

  /** Ends the update and gives the number of chunks in the index. */
  async finish(): Promise<number> {
    await transaction(this.db, () =>
      this.db.exec(`DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM chunks);
                    UPDATE state SET finished = 1 WHERE NOT finished`),
    );
    const [row] = await this.db.all<{ chunks: number }>('SELECT chunks FROM state');
    return row?.chunks ?? 0;
  }
}
