import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { agentTool, encryption } from 'perdure';
import { replayHistories, saveHistories } from 'perdure/testing';
import { agent, call, done, tool, useRig } from '../support/runs';

const rig = useRig();
const scratch = mkdtempSync(join(tmpdir(), 'perdure-kit-'));
const folder = () => mkdtempSync(join(scratch, 'histories-'));
afterAll(() => rmSync(scratch, { recursive: true }));

test('saves rollovers, follow-ups and sub-agents, which replay until one is changed', async () => {
  const clerk = agent([done], { name: 'clerk' });
  const boss = agent([call('ping'), call('clerk', { task: 'Help.' }), done, done], {
    tools: [tool('ping'), agentTool(clerk)],
    rollover: { events: 1 },
  });
  const { run, client, finish } = await rig.start(boss, { id: 'saved' });
  await run.result();
  await run.send('More.');
  await finish();

  const dir = folder();
  const files = await saveHistories(client, 'saved', dir);
  expect(files.map((file) => basename(file, '.json'))).toEqual([
    ...[1, 2, 3, 4].map((n) => `saved.${n}`),
    'saved%2F2.1.1',
  ]);
  expect(await replayHistories([dir, files[0]])).toEqual([...files.toSorted(), files[0]]);

  writeFileSync(files[0], readFileSync(files[0], 'utf8').replace('tool:ping@1', 'tool:pong@1'));
  await expect(replayHistories(files.slice(0, 2))).rejects.toThrow(/^1 of 2 .*\n.*saved\.1\.json: .*tool:pong@1/);
});

test('encrypted histories stay so, and replay only with their key', async () => {
  const codec = encryption({ keyId: 'k', keys: { k: randomBytes(32) } });
  const { run, client, finish } = await rig.start(agent([done]), { worker: { encryption: codec } });
  await finish();
  const files = await saveHistories(client, run.id, folder());
  expect(await replayHistories(files, { encryption: codec })).toEqual(files);
  await expect(replayHistories(files)).rejects.toThrow(/encrypt/);
});

test('refuses to pass on nothing', async () => {
  const dir = folder();
  await expect(replayHistories(dir)).rejects.toThrow('holds no .json file');
  await expect(replayHistories([])).rejects.toThrow('no history to replay');
  await expect(replayHistories(join(dir, 'gone'))).rejects.toThrow('no file or folder');
  writeFileSync(join(dir, 'empty.json'), '{"events":[]}');
  await expect(replayHistories(dir)).rejects.toThrow('empty.json: This is not the history of a run');
});
