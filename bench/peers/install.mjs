// Installs the peers from this folder's lockfile, with a Node that is new enough for them.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const HERE = fileURLToPath(new URL('.', import.meta.url));
/** What a package manager needs to reach its registry. Install scripts get nothing else. */
const PASSED = /^(PATH|HOME|TMPDIR|npm_config_.*|.*_proxy|.*_CERTS?(_.*)?|.*_CA_BUNDLE|CONDA.*|MAMBA.*)$/i;

function run(command, args, more = {}) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED.test(name)));
  execFileSync(command, args, { cwd: HERE, env: { ...env, ...more }, stdio: ['ignore', 2, 2] });
}

function findNode() {
  if (process.versions.node.localeCompare('22.12', 'en', { numeric: true }) >= 0) return realpathSync(process.execPath);
  const node = join(HERE, '.node/bin/node');
  try {
    if (!existsSync(node))
      run('micromamba', ['create', '-qy', '-p', join(HERE, '.node'), '-c', 'conda-forge', 'nodejs=22']);
  } catch (cause) {
    throw new Error('The peers need Node 22.12. Run this on it, or install micromamba, or pass --quick.', { cause });
  }
  return node;
}

/** Returns the Node binary that runs the peers, and the versions to report. */
export function installPeers() {
  const node = findNode();
  const version = execFileSync(node, ['--version'], { encoding: 'utf8', env: {} }).trim();
  const lock = readFileSync(join(HERE, 'package-lock.json'));
  const digest = createHash('sha256').update(version).update(lock).digest('hex');
  const stamp = join(HERE, 'node_modules/.installed');
  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== digest) {
    console.error('Installing the peers. SQLite is compiled, which takes a few minutes once.');
    const env = {
      PATH: dirname(node) + delimiter + process.env.PATH,
      npm_config_local_prefix: HERE,
      npm_config_nodedir: dirname(dirname(node)),
      npm_config_build_from_source: 'true',
    };
    run('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], env);
    run('npm', ['rebuild', 'better-sqlite3'], env);
    writeFileSync(stamp, digest);
  }
  return { node, versions: { node: version, ...JSON.parse(lock).packages[''].dependencies } };
}
