import { mkdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import Database from 'libsql';
import { indexDocuments } from 'perdure/tools';

export const DATA = resolve('.perdure/research');

/** Brings the index up to date with `knowledge/`, and gives its path. */
export async function indexKnowledge(): Promise<string> {
  const index = join(DATA, 'knowledge.db');
  await indexDocuments({ folder: join(__dirname, 'knowledge'), index });
  return index;
}

/** Makes the table anew from `customers.sql`, and gives the path of its database. */
export function createCustomers(): string {
  mkdirSync(DATA, { recursive: true });
  const path = join(DATA, 'customers.db');
  const sql = readFileSync(join(__dirname, 'customers.sql'), 'utf8');
  const database = new Database(path);
  try {
    // One transaction, since a worker that is already running may be reading it.
    database.exec(`PRAGMA busy_timeout = 10000; BEGIN IMMEDIATE; DROP TABLE IF EXISTS customers; ${sql}; COMMIT`);
  } finally {
    database.close();
  }
  return path;
}
