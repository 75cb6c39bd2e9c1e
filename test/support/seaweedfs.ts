import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';

const MISSING = 'The S3 tests need `weed` on PATH: install seaweedfs from conda-forge.';
const installed = !spawnSync('weed', ['version']).error;
if (!installed && !process.env.CI) process.stderr.write(`Skipped. ${MISSING}\n`);

/** `describe`, for tests that call `startSeaweedfs`. Without it they are skipped, except in CI, where they fail. */
export const describeWithS3 = installed || process.env.CI ? describe : describe.skip;

/** A real S3 service on loopback with one bucket. `options` suits `s3Store`. */
export async function startSeaweedfs() {
  if (!installed) throw new Error(MISSING);
  const dir = mkdtempSync(join(tmpdir(), 'perdure-s3-'));
  const credentials = { accessKeyId: 'test-id', secretAccessKey: 'test-secret' };
  const keys = [{ accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey }];
  const identity = { name: 'test', credentials: keys, actions: ['Admin', 'Read', 'Write', 'List'] };
  writeFileSync(join(dir, 's3.json'), JSON.stringify({ identities: [identity] }));

  const ports = await freePorts(
    ['master', 'volume', 'filer', 's3'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]),
  );
  const flags = {
    ...ports,
    dir,
    ip: '127.0.0.1',
    'ip.bind': '127.0.0.1',
    'master.telemetry': false,
    'master.peers': 'none',
    'master.volumeSizeLimitMB': 64,
    'volume.minFreeSpace': 0,
    'filer.localSocket': join(dir, 'filer.sock'),
    s3: true,
    's3.config': join(dir, 's3.json'),
    's3.localSocket': join(dir, 's3.sock'),
    's3.port.iceberg': 0,
  };
  const args = Object.entries(flags).map(([name, value]) => `-${name}=${value}`);
  const weed = spawn('weed', ['server', ...args], {
    cwd: dir,
    env: { PATH: process.env.PATH, HOME: dir },
    stdio: 'ignore',
  });
  const exited = once(weed, 'exit');

  const connection = { endpoint: `http://127.0.0.1:${ports['s3.port']}`, region: 'test', credentials };
  const client = new S3Client({ ...connection, forcePathStyle: true });
  async function stop() {
    client.destroy();
    weed.kill('SIGKILL');
    await exited;
    rmSync(dir, { recursive: true, force: true });
  }
  for (const deadline = Date.now() + 90_000; ; await sleep(200)) {
    try {
      await client.send(new CreateBucketCommand({ Bucket: 'blobs' })).catch(() => {});
      await client.send(new PutObjectCommand({ Bucket: 'blobs', Key: 'ready.txt', Body: Buffer.alloc(1) }));
      return { options: { ...connection, bucket: 'blobs' }, client, stop };
    } catch (cause) {
      if (weed.exitCode === null && Date.now() < deadline) continue;
      await stop();
      throw new Error('seaweedfs did not start.', { cause });
    }
  }
}

async function freePorts(names) {
  const servers = names.map(() => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = Object.fromEntries(names.map((name, index) => [name, servers[index].address().port]));
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}
