import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, connect, type IndexConnection, isBusy, type SqlValue } from './index-file';

const LOCK_WAIT_MS = 20_000;

/** Read-only queries on whichever file is at `path` now, so that a worker follows an index that was rebuilt. */
export class IndexReader {
  private open?: { db: IndexConnection; version: string };
  private queue: Promise<unknown> = Promise.resolve();

  constructor(readonly path: string) {}

  /** Waits for an update's transaction here and not in SQLite, where it would hold one of the driver's few threads. */
  async all<Row>(sql: string, ...values: SqlValue[]): Promise<Row[]> {
    for (const deadline = Date.now() + LOCK_WAIT_MS; ; await sleep(10)) {
      // One at a time: reading rows while another query runs on the connection would block the event loop.
      const rows = this.queue.then(async () => (await this.connection()).all<Row>(sql, ...values));
      this.queue = rows.catch(() => {});
      try {
        return await rows;
      } catch (error) {
        if (!isBusy(error) || Date.now() > deadline) throw error;
      }
    }
  }

  /** Not terminal, since the index may be on its way. The attempts then end in the tool's fallback. */
  missing(): Error {
    return new Error(`There is no document index at ${this.path}. Build it with \`perdure index FOLDER\`.`);
  }

  private async connection(): Promise<IndexConnection> {
    const { ino, size, mtimeMs } = await stat(this.path).catch((error: unknown) => {
      throw ['ENOENT', 'ENOTDIR'].includes(codeOf(error)) ? this.missing() : error;
    });
    const version = `${ino} ${size} ${mtimeMs}`;
    if (this.open?.version !== version) {
      const db = connect(this.path);
      await db.exec('PRAGMA query_only = ON');
      this.open?.db.close();
      this.open = { db, version };
    }
    return this.open.db;
  }
}
