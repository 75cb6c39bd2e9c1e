import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

/** By path. They hold no data, so they need no token. */
export const CONSOLE_FILES: Record<string, [file: string, type: string]> = {
  '/': ['index.html', 'text/html'],
  '/app.js': ['app.js', 'text/javascript'],
  '/app.css': ['app.css', 'text/css'],
};

export const CONTENT_POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

export async function consoleFile([file, type]: [string, string]): Promise<Response> {
  const path = join(dirname(require.resolve('perdure/package.json')), 'dist/console', file);
  return new Response(await readFile(path), { headers: { 'content-type': `${type}; charset=utf-8` } });
}
