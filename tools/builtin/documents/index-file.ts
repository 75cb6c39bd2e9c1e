import { messageOf } from '../../../contracts/rules/text';
import { loadPeer } from '../../../util/load-peer';
import { ToolError } from '../../tool-error';

export const DEFAULT_INDEX = '.perdure/documents.db';

/** Covers the schema and what `terms()` yields. Every release must go on opening every earlier format. */
const FORMAT = 1;
/** "Prdx", which tells an index from any other SQLite file. */
const APPLICATION_ID = 0x50726478;

export const SCHEMA = `
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT};
  CREATE TABLE state (
    folder TEXT NOT NULL, finished INTEGER NOT NULL, model TEXT, dimensions INTEGER,
    serial INTEGER NOT NULL DEFAULT 0, chunks INTEGER NOT NULL DEFAULT 0, length INTEGER NOT NULL DEFAULT 0);
  CREATE TABLE documents (path TEXT PRIMARY KEY, hash TEXT NOT NULL, title TEXT) WITHOUT ROWID;
  CREATE TABLE tags (path TEXT NOT NULL, tag TEXT NOT NULL, PRIMARY KEY (path, tag)) WITHOUT ROWID;
  CREATE INDEX tags_by_tag ON tags (tag);
  CREATE TABLE chunks (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL, position INTEGER NOT NULL, digest TEXT NOT NULL,
    heading TEXT, page INTEGER, content TEXT NOT NULL);
  CREATE INDEX chunks_by_path ON chunks (path);
  CREATE INDEX chunks_by_digest ON chunks (digest);
  CREATE VIRTUAL TABLE chunk_terms USING fts5 (terms, tokenize = 'ascii', columnsize = 0);
  CREATE VIRTUAL TABLE occurrences USING fts5vocab (chunk_terms, instance);
  CREATE TABLE vectors (digest TEXT PRIMARY KEY, vector BLOB NOT NULL);`;

/**
 * A chunk's id is a serial number, never used twice, times this, plus its length in terms. So a term's list of ids is
 * all that BM25 needs, with the sums in `state`.
 */
export const LENGTH_SPAN = 4096;

/** The ids of the chunks that have any tag in the JSON list ?2. */
export const TAGGED_CHUNKS =
  'SELECT id FROM chunks WHERE path IN (SELECT path FROM tags WHERE tag IN (SELECT value FROM json_each(?2)))';

export interface IndexState {
  /** Relative to the index, so that a project can move as a whole. */
  folder: string;
  /** 0 from an update's first change to its last. */
  finished: number;
  model: string | null;
  dimensions: number | null;
}

export type SqlValue = string | number | Buffer | null;

export interface IndexConnection {
  /** Runs off the event loop up to the first row, so a query that sorts or counts does all its work there. */
  all<Row>(sql: string, ...values: SqlValue[]): Promise<Row[]>;
  run(sql: string, ...values: SqlValue[]): Promise<unknown>;
  exec(sql: string): Promise<void>;
  close(): void;
}

interface Statement {
  all(values: SqlValue[]): Promise<unknown[]>;
  run(values: SqlValue[]): unknown;
}

type Driver = new (
  path: string,
  options: object,
) => Pick<IndexConnection, 'exec' | 'close'> & { prepare(sql: string): Promise<Statement> };

/** Opens a SQLite file, creating it if need be. */
export function connect(path: string): IndexConnection {
  const Database = loadPeer<Driver>('libsql/promise', 'Document search', 'libsql');
  const database = new Database(path, {});
  // Kept for good: collecting a statement blocks the event loop until the query under way has ended.
  const statements = new Map<string, Statement>();
  async function prepared(sql: string): Promise<Statement> {
    const statement = statements.get(sql) ?? (await database.prepare(sql));
    statements.set(sql, statement);
    return statement;
  }
  return {
    all: async <Row>(sql: string, ...values: SqlValue[]) => (await (await prepared(sql)).all(values)) as Row[],
    run: async (sql, ...values) => (await prepared(sql)).run(values),
    exec: (sql) => database.exec(sql),
    close: () => database.close(),
  };
}

/** The state of an index, or nothing for an empty database. Any other file is refused. */
export async function readState(db: Pick<IndexConnection, 'all'>, path: string): Promise<IndexState | undefined> {
  const [header] = await db.all<{ id: number; format: number; objects: number }>(
    `SELECT application_id AS id, user_version AS format, (SELECT count(*) FROM sqlite_schema) AS objects
     FROM pragma_application_id, pragma_user_version`,
  );
  if (!header?.objects) return undefined;
  if (header.id !== APPLICATION_ID) throw notAnIndex(path);
  if (header.format > FORMAT)
    throw new ToolError(
      `The index ${path} has format ${header.format}, and this release reads formats up to ${FORMAT}. ` +
        'Upgrade Perdure, or delete the index and run `perdure index FOLDER` again.',
    );
  return (await db.all<IndexState>('SELECT * FROM state'))[0];
}

/** Vectors of two models cannot be compared, and nothing in them would show it. */
export function refuseOtherModel(
  state: IndexState,
  path: string,
  model: string | undefined,
  dimensions?: number,
): void {
  if (state.model === null || (state.model === model && (dimensions ?? state.dimensions) === state.dimensions)) return;
  const given = model ? `${JSON.stringify(model)}${dimensions ? ` (${dimensions} dimensions)` : ''}` : 'none';
  throw new ToolError(
    `The index ${path} was built with the embedding model ${JSON.stringify(state.model)} ` +
      `(${state.dimensions} dimensions), but ${given} is configured. ` +
      'Configure that model, or delete the index and run `perdure index FOLDER` again.',
  );
}

export function toBlob(vector: readonly number[]): Buffer {
  return Buffer.from(Float32Array.from(vector).buffer);
}

export function isBusy(error: unknown): boolean {
  return codeOf(error).startsWith('SQLITE_BUSY');
}

/** Puts SQLite's failures in the user's terms. */
export function explain(error: unknown, path: string): unknown {
  const code = codeOf(error);
  if (code === 'SQLITE_NOTADB') return notAnIndex(path);
  if (code.startsWith('SQLITE_CORRUPT'))
    return new ToolError(`The index ${path} is damaged. Delete it and run \`perdure index FOLDER\` again.`);
  if (isBusy(error)) return new Error(`The index ${path} is locked by another program. Try again when it is done.`);
  if (!code.startsWith('SQLITE_') && !messageOf(error).includes('Unable to open')) return error;
  return new Error(
    `Cannot use the index ${path}: ${messageOf(error)}. Check that it is a file, its permissions and the free space.`,
  );
}

function notAnIndex(path: string): ToolError {
  return new ToolError(`${path} is not a document index, and was left as it is. Give the index another path.`);
}

export function codeOf(error: unknown): string {
  return String((error as { code?: unknown } | undefined)?.code);
}
