// A failure here means that a deploy would break users' open runs. Guard the change with Temporal's `patched()`.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { historyFromJSON } from '@temporalio/common/lib/proto-utils';
import { Worker } from '@temporalio/worker';
import { replayHistories } from 'perdure/testing';
import { CALLS } from './calls';
import { filesOf, HISTORIES } from './files';
import { codec } from './key';
import { RUNS } from './runs';

const unzipped = mkdtempSync(join(tmpdir(), 'perdure-replay-'));
afterAll(() => rmSync(unzipped, { recursive: true }));

test('every scenario is recorded', () => {
  expect(Object.keys({ ...CALLS, ...RUNS }).filter((name) => !filesOf(name).length)).toEqual([]);
});

test('every recorded history replays on the built bundle', async () => {
  const files = readdirSync(HISTORIES);
  for (const file of files.filter((name) => name.endsWith('.gz')))
    writeFileSync(join(unzipped, file.slice(0, -3)), gunzipSync(readFileSync(join(HISTORIES, file))));
  expect(await replayHistories([HISTORIES, unzipped], { encryption: codec })).toHaveLength(files.length);
});

test.each([
  ['loses a timer', 'once-reconcile', 'await steps.wait(policy.settle ?? 0)', 'true'],
  ['renames an activity', 'compaction', "'agent:compact'", "'agent:summarise'"],
])('the replay fails on a workflow that %s', async (_, name, before, after) => {
  const code = readFileSync(join(__dirname, '../../dist/workflow-bundle.js'), 'utf8');
  expect(code.split(before).length).toBe(2);
  const history = historyFromJSON(JSON.parse(readFileSync(join(HISTORIES, `${name}.1.json`), 'utf8')));
  const replay = Worker.runReplayHistory({ workflowBundle: { code: code.replace(before, after) } }, history, name);
  await expect(replay).rejects.toThrow(/nondeterminism/i);
});
