// Checks docker-compose.yml with no Docker engine, and runs its namespace job against a real server.
// Needs `docker-compose` on PATH and a build.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Connection } from '@temporalio/client';
import { parse } from 'yaml';
import { LABELS_ATTRIBUTE, SEARCH_ATTRIBUTES } from '../dist/contracts/wire/names.js';
import { findTemporalCli, startServer } from '../dist/worker/server/index.js';
import { FAIRNESS, RETENTION_DAYS, TUNING } from '../dist/worker/server/launch.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const { PATH } = process.env;
const config = execFileSync('docker-compose', ['--env-file', devNull, 'config', '--format', 'json'], { env: { PATH } });
const { services, volumes } = JSON.parse(config);
const { postgres, schema, temporal, namespace, ui, valkey, worker, server: http } = services;
const dockerfile = readFileSync('Dockerfile', 'utf8');
const instruction = (name) => dockerfile.match(new RegExp(`(?<=^${name} ).*`, 'gm'))?.at(-1) ?? '';

/** The file here that a service sees at `path`. */
function mounted(service, path) {
  const { source, target } = service.volumes.find(({ type, target }) => type === 'bind' && path.startsWith(target));
  const file = source + path.slice(target.length);
  assert(existsSync(file), `${path} is not mounted`);
  return file;
}

for (const [name, service] of Object.entries(services)) {
  assert.match(service.image ?? instruction('FROM'), /:\d+\.\d+/, `${name} needs a pinned tag`);
  for (const port of service.ports ?? []) assert.equal(port.host_ip, '127.0.0.1', `${name} must stay on loopback`);
  for (const { type, source, read_only } of service.volumes ?? []) {
    assert(type === 'bind' ? read_only : source in volumes, `${name} may write only to named volumes`);
  }
}
for (const service of [postgres, temporal, ui, valkey, http])
  assert(service.healthcheck?.test, `${service.image} needs a health check`);
assert(instruction('HEALTHCHECK'), 'the worker needs a health check');
assert.equal(schema.image.split(':')[1], temporal.image.split(':')[1], "the schema must be the server's own");

const waitsFor = (service, other, condition) => assert.equal(service.depends_on?.[other]?.condition, condition);
waitsFor(schema, 'postgres', 'service_healthy');
waitsFor(temporal, 'schema', 'service_completed_successfully');
waitsFor(namespace, 'temporal', 'service_healthy');
waitsFor(worker, 'namespace', 'service_completed_successfully');

const keeps = (service, path) => service.volumes?.some(({ type, target }) => type === 'volume' && target === path);
assert(keeps(postgres, '/var/lib/postgresql/data'), 'the database needs a volume');
assert(keeps(worker, `${instruction('WORKDIR')}/.perdure/blobs`), 'the workers must share their blobs');
assert(worker.build && !worker.ports && !worker.container_name, 'the worker must be built here and scale');
assert.match(worker.user ?? instruction('USER'), /^[1-9]\d*(:|$)/, 'the worker must not be root');
assert(Number(/^(\d+)s$/.exec(worker.stop_grace_period)?.[1]) > 20, 'the worker needs time to drain');

assert.equal(http.environment.PERDURE_REDIS_URL, 'redis://valkey:6379', 'live text needs its side channel');
assert.deepEqual(http.environment, worker.environment, 'the server and the workers must agree on their settings');
assert(http.command.at(-1).includes(`--port ${http.ports[0].target} `), 'the server must listen where it is published');

const tuning = parse(readFileSync(mounted(temporal, temporal.environment.DYNAMIC_CONFIG_FILE_PATH), 'utf8'));
assert.deepEqual(
  tuning,
  Object.fromEntries(Object.entries({ ...TUNING, ...FAIRNESS }).map(([key, value]) => [key, [{ value }]])),
);
execFileSync('sh', ['-n', mounted(schema, schema.entrypoint[1])]);
console.log('docker-compose.yml is valid and has the required properties.');

const dir = mkdtempSync(join(tmpdir(), 'perdure-compose-'));
const server = await startServer({ dir, port: 0, ui: false, searchAttributes: false, download: false });
try {
  symlinkSync(await findTemporalCli({ download: false }), join(dir, 'temporal'));
  const connection = await Connection.connect({ address: server.address });
  // The embedded server always has `default`, and a new one in compose does not.
  const request = { namespace: 'made-by-the-job' };
  const here = {
    PATH: `${dir}:${PATH}`,
    HOME: dir,
    TEMPORAL_ADDRESS: server.address,
    TEMPORAL_NAMESPACE: request.namespace,
  };
  for (const [settings, days] of [
    [{}, RETENTION_DAYS],
    [{ RETENTION: '120d' }, 120],
  ]) {
    const env = { ...namespace.environment, ...here, ...settings };
    execFileSync('sh', [mounted(namespace, namespace.entrypoint[1])], { env, stdio: 'pipe' });
    const described = await connection.workflowService.describeNamespace(request);
    assert.equal(Number(described.config.workflowExecutionRetentionTtl.seconds), days * 86_400);
    const { customAttributes } = await connection.operatorService.listSearchAttributes(request);
    assert.deepEqual(
      Object.keys(customAttributes).sort(),
      [...Object.values(SEARCH_ATTRIBUTES), LABELS_ATTRIBUTE].sort(),
    );
  }
  await connection.close();
  console.log('The namespace job sets the retention and the search attributes, and can run twice.');
} finally {
  await server.stop();
  rmSync(dir, { recursive: true });
}
