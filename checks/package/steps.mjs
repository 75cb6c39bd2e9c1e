import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const checkout = resolve(fileURLToPath(new URL('../..', import.meta.url)));
export const manifest = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));

const settings = (pattern) => Object.fromEntries(Object.entries(process.env).filter(([name]) => pattern.test(name)));

/** Resolves to stdout. The program gets `env` and the way to Temporal's CLI, and no credential of this machine. */
export async function run(program, args, { cwd, env }) {
  const clean = { ...settings(/^(PATH|TMPDIR|TEMPORAL_CLI|XDG_CACHE_HOME)$/), PERDURE_NO_DOWNLOAD: '1', ...env };
  try {
    return (await promisify(execFile)(program, args, { cwd, env: clean, timeout: 600_000 })).stdout;
  } catch (error) {
    throw new Error(`${error.message}${error.stdout}`);
  }
}

/** npm alone keeps the settings by which it reaches its registry. */
export function npm(args, cwd) {
  const registry = settings(/^(HOME$|npm_config_(registry|cache|userconfig|cafile)$|NODE_EXTRA_CA|\w+_proxy$)/i);
  const quick = { npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_fund: 'false' };
  return run('npm', args, { cwd, env: { ...registry, ...quick } });
}

export async function step(claim, work) {
  const started = Date.now();
  let verdict = 'FAILED';
  try {
    const result = await work();
    verdict = 'ok';
    return result;
  } finally {
    console.log(`${verdict}  ${claim} (${Math.round((Date.now() - started) / 1000)} s)`);
  }
}
