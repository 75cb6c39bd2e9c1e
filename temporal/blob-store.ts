/** Holds what is too large for history. Keys are made of letters, digits, `-` and `/`. */
export interface BlobStore {
  /** Resolves once the blob is whole and durable. */
  put(key: string, data: Uint8Array): Promise<void>;
  /** `undefined` when there is no such blob. */
  get(key: string): Promise<Uint8Array | undefined>;
  list(prefix: string): AsyncIterable<{ key: string; bytes: number; modified: Date }>;
  delete(key: string): Promise<void>;
}
