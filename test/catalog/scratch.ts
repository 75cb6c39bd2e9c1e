import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const folder = mkdtempSync(join(tmpdir(), 'perdure-catalog-'));
let count = 0;
afterAll(() => rmSync(folder, { recursive: true }));

/** A new path, with a file there if `content` is given. */
export function scratchFile(content?: string | Uint8Array): string {
  const path = join(folder, `${count++}.json`);
  if (content !== undefined) writeFileSync(path, content);
  return path;
}
