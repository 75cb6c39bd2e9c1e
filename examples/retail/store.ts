import { isDeepStrictEqual } from 'node:util';
import Database from 'libsql';
import { ToolError } from 'perdure';
import type { Kind, Records, Tables } from './records';

/** One shop inside a transaction. What you change in a record from `get` is saved when the transaction ends. */
export interface Shop {
  get<K extends Kind>(kind: K, id: string): Records[K];
  /** For reading only. */
  all<K extends Kind>(kind: K): Records[K][];
  add<K extends Kind>(kind: K, record: Records[K]): string;
}

/**
 * Any number of shops in one SQLite file, which several workers may share. Each starts as the published tables, and
 * the file holds only the records that it has changed since.
 */
export class Store {
  readonly #database: Database.Database;
  readonly #tables: Tables;

  constructor(file: string, tables: Tables) {
    this.#tables = tables;
    this.#database = new Database(file);
    this.#database.exec(`
      PRAGMA busy_timeout = 10000;
      PRAGMA journal_mode = WAL;
      CREATE TABLE IF NOT EXISTS records (shop, kind, id, json, PRIMARY KEY (shop, kind, id));
      CREATE TABLE IF NOT EXISTS receipts (shop, key, tool, json);`);
  }

  read<Result>(shop: string, work: (shop: Shop) => Result): Result {
    return work(this.#open(shop).view);
  }

  /** Saves all that `work` changed, or nothing if it throws. A receipt is saved with it, so neither exists alone. */
  write<Result>(shop: string, work: (shop: Shop) => Result, receipt?: { key: string; tool: string }): Result {
    const transaction = this.#database.transaction(() => {
      const { view, touched } = this.#open(shop);
      const result = work(view);
      const save = this.#database.prepare('INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)');
      for (const { kind, id, record } of touched) save.run(shop, kind, id, JSON.stringify(record));
      // The key is not unique, on purpose: a repeated action must show, and not be absorbed here.
      const note = this.#database.prepare('INSERT INTO receipts VALUES (?, ?, ?, ?)');
      if (receipt) note.run(shop, receipt.key, receipt.tool, JSON.stringify(result));
      return result;
    });
    return transaction.immediate();
  }

  /** The result of the action that was saved under a key, if there is one. */
  receipt(key: string): unknown {
    const [row] = this.#rows('SELECT json FROM receipts WHERE key = ?', key);
    return row && JSON.parse(row[0]);
  }

  /** A shop's whole database, as its difference from the published one, and the `once` actions that it took. */
  final(shop: string): { changed: Record<string, unknown>; actions: string[] } {
    const changed = this.#rows('SELECT kind, id, json FROM records WHERE shop = ?', shop)
      .filter(([kind, id, json]) => !isDeepStrictEqual(JSON.parse(json), this.#tables[kind as Kind]?.[id]))
      .map(([kind, id, json]) => [`${kind}/${id}`, JSON.parse(json)]);
    const actions = this.#rows('SELECT tool FROM receipts WHERE shop = ? ORDER BY rowid', shop).flat();
    return { changed: Object.fromEntries(changed), actions };
  }

  close(): void {
    this.#database.close();
  }

  #rows(sql: string, ...values: string[]): [string, string, string][] {
    return this.#database.prepare(sql).raw().all(values) as [string, string, string][];
  }

  #open(shop: string): { view: Shop; touched: { kind: Kind; id: string; record: unknown }[] } {
    const touched: { kind: Kind; id: string; record: unknown }[] = [];
    const table = <K extends Kind>(kind: K): Map<string, Records[K]> => {
      const saved = this.#rows('SELECT id, json FROM records WHERE shop = ? AND kind = ?', shop, kind);
      const published = Object.entries(this.#tables[kind] ?? {});
      return new Map([...published, ...saved.map(([id, json]) => [id, JSON.parse(json)] as const)]);
    };
    const view: Shop = {
      all: (kind) => [...table(kind).values()],
      get<K extends Kind>(kind: K, id: string) {
        const held = touched.find((each) => each.kind === kind && each.id === id);
        if (held) return held.record as Records[K];
        const record = structuredClone(table(kind).get(id));
        if (!record) throw new ToolError(`None of the ${kind} has the id ${id}.`);
        touched.push({ kind, id, record });
        return record;
      },
      add(kind, record) {
        const id = String(table(kind).size + 1);
        touched.push({ kind, id, record });
        return id;
      },
    };
    return { view, touched };
  }
}
