import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { Client } from 'pg';

const DEBIAN = '/usr/lib/postgresql';
const MISSING = 'PostgreSQL is not installed (on Debian: apt-get install postgresql)';

const bin = [
  ...(process.env.PATH ?? '').split(delimiter),
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, 'bin')) : []),
].find((folder) => existsSync(join(folder, 'initdb')) && existsSync(join(folder, 'postgres')));

/** `describe` for tests that need PostgreSQL. Without it they are skipped with a note, or fail where CI is set. */
export function describeWithPostgres(name: string, tests: () => void) {
  if (bin || process.env.CI) return describe(name, tests);
  process.stderr.write(`Skipping "${name}": ${MISSING}.\n`);
  describe.skip(name, tests);
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

/** A new PostgreSQL server on loopback, which asks for a password. */
export async function startPostgres() {
  if (!bin) throw new Error(`${MISSING}.`);
  const password = 'p@ss/w0rd for tests';
  const folder = mkdtempSync(join(tmpdir(), 'perdure-postgres-'));
  // PostgreSQL refuses to run as root, so root runs it as nobody.
  const user = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;
  writeFileSync(join(folder, 'password'), password);
  if (user) for (const path of [folder, join(folder, 'password')]) chownSync(path, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: { LC_ALL: 'C' } };
  const locale = process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8';
  const init = ['-D', 'data', '-U', 'tester', '-A', 'scram-sha-256', '--pwfile=password', `--locale=${locale}`, '-N'];
  execFileSync(join(bin, 'initdb'), init, options);

  const port = await freePort();
  const args = ['-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', '', '-F'];
  const server = spawn(join(bin, 'postgres'), args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(server, 'exit');
  await new Promise((resolve, reject) => {
    let log = '';
    server.on('exit', () => reject(new Error(`PostgreSQL did not start: ${log}`)));
    server.stderr.on('data', (chunk) => {
      log += chunk;
      if (log.includes('ready to accept connections')) resolve(undefined);
    });
  });
  const url = `postgres://tester:${encodeURIComponent(password)}@127.0.0.1:${port}/postgres`;

  return {
    url,
    password,
    async sql(text: string) {
      const client = new Client({ connectionString: url, ssl: false });
      await client.connect();
      return (await client.query(text).finally(() => client.end())).rows;
    },
    async stop() {
      server.kill('SIGINT');
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
