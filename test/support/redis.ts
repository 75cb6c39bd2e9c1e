import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { freePort } from '../../worker/server/ports';

/** A real Redis on loopback, which keeps nothing on disk. */
export async function startRedis(given?: number) {
  const port = given ?? (await freePort());
  const args = ['--port', String(port), '--bind', '127.0.0.1', '--save', ''];
  const server = spawn('redis-server', args, {
    cwd: tmpdir(),
    env: { PATH: process.env.PATH },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  await new Promise((resolve, reject) => {
    server.on('error', () => reject(new Error('This test needs redis-server on PATH.')));
    server.stdout.on('data', (text) => /Ready to accept/.test(text) && resolve(undefined));
  });
  const exited = once(server, 'exit');
  const kill = () => {
    server.kill('SIGKILL');
    return exited;
  };
  return { port, url: `redis://127.0.0.1:${port}`, kill };
}
