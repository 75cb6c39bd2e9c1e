// `perdure serve` in a process of its own, and HTTP clients that watch runs through it.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { get } from 'node:http';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { createJiti } from 'jiti';
import { freePort } from '../../dist/worker/server/ports.js';
import { cliArguments, perdure } from './contestants.mjs';
import { clock } from './workload.mjs';

/** A contestant with `watch` and `serverPid`. With `redis` the worker and the server are two processes, else one. */
export async function served(stage, name, { redis: usesRedis = false } = {}) {
  const { startRedis } = await createJiti(import.meta.url).import('../../test/support/redis.ts');
  const redis = usesRedis ? await startRedis() : undefined;
  if (redis) process.once('exit', redis.kill);
  const [port, token] = [await freePort(), randomUUID()];
  const variables = { PERDURE_SERVER_TOKEN: token, ...(redis && { PERDURE_REDIS_URL: redis.url }) };
  const serve = ['serve', '--port', String(port)];
  const worker = await perdure(stage, name, { command: redis ? ['worker'] : [...serve, '--worker'], variables });
  const server = redis ? stage.launch(`${name}-server`, cliArguments(name, serve), { variables }) : worker;
  const url = `http://127.0.0.1:${port}/api`;
  while (!(await fetch(url).catch(() => false))) await server.guard(sleep(100));
  return {
    ...worker,
    serverPid: server.pid,
    watch: (id) => server.guard(watch(`${url}/runs/${id}/events`, token)),
    stop: () => Promise.all([worker.stop(), ...(redis ? [server.stop(), redis.kill()] : [])]),
  };
}

/** Resolves once the stream is open. `delays` resolves at the run's end, to how late each piece of text came, in ms. */
async function watch(url, token) {
  const [response] = await once(get(url, { agent: false, headers: { authorization: `Bearer ${token}` } }), 'response');
  assert.equal(response.statusCode, 200);
  async function read() {
    const delays = [];
    let last;
    for await (const line of createInterface(response)) {
      if (!line.startsWith('data: ')) continue;
      last = JSON.parse(line.slice('data: '.length));
      if (last.type !== 'text') continue;
      for (const [, writtenAt] of last.text.matchAll(/<(\d+)>/g)) delays.push((clock() - writtenAt) / 1000);
    }
    assert.equal(last?.type, 'end', `${url} closed before the run's end.`);
    return delays;
  }
  return { delays: read() };
}
