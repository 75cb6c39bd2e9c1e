import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type EmbeddedServer, findServer } from '../../worker/server/index.js';
import { call, portOf, start, tempFolder } from './support.js';

const dir = tempFolder();
const codecEndpoint = 'http://127.0.0.1:1/codec';
let server: EmbeddedServer;
beforeAll(async () => {
  server = await start({ dir, codecEndpoint });
});

const attributes = ({ address }) =>
  call(address, async ({ operatorService }) =>
    Object.keys((await operatorService.listSearchAttributes({ namespace: 'default' })).customAttributes).sort(),
  );

test('runs are kept for 90 days and can be filtered', async () => {
  const { config } = await call(server.address, (to) => to.workflowService.describeNamespace({ namespace: 'default' }));
  expect(Number(config.workflowExecutionRetentionTtl.seconds)).toBe(90 * 86_400);
  expect(await attributes(server)).toEqual(['PerdureAgent', 'PerdureLabels', 'PerdureStatus']);
});

test('the UI knows the codec endpoint', async () => {
  const settings = await (await fetch(`${server.uiUrl}/api/v1/settings`)).json();
  expect(settings.Codec.Endpoint).toBe(codecEndpoint);
});

test('git ignores the folder', () => {
  expect(readFileSync(join(dir, '.gitignore'), 'utf8')).toBe('*\n');
});

test('the UI and the attributes can be left out', async () => {
  const bare = await start({ ui: false, searchAttributes: false });
  expect(bare.uiUrl).toBeUndefined();
  expect(await attributes(bare)).toEqual([]);
});

test("another folder's server is not taken for this one's", async () => {
  const other = tempFolder();
  writeFileSync(join(other, 'ports.json'), readFileSync(join(dir, 'ports.json')));
  expect(await findServer(other)).toBeUndefined();
  expect(await findServer(join(other, 'absent'))).toBeUndefined();
  const port = portOf(server.address);
  await expect(start({ dir: other, port })).rejects.toThrow(`Port ${port} is in use`);
});

test('a running server is not passed off as one with other settings', async () => {
  await expect(start({ dir, port: portOf(server.uiUrl) })).rejects.toThrow(`already running at ${server.address}`);
  const log = jest.fn();
  await start({ dir, codecEndpoint: 'http://127.0.0.1:1/other', log });
  expect(log.mock.calls).toEqual([[expect.stringContaining('does not use this codec endpoint')]]);
});

test('a failed start says why', async () => {
  await expect(start({ port: 70_000 })).rejects.toThrow('port must be a whole number');
  const broken = tempFolder();
  writeFileSync(join(broken, 'temporal.db'), 'This is some other file. '.repeat(100));
  await expect(start({ dir: broken })).rejects.toThrow(/did not start.*not a database/s);
  expect(await findServer(broken)).toBeUndefined();
});
