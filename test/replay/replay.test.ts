// A failure here means that a deploy would break users' open runs. Guard the change with Temporal's `patched()`.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { historyFromJSON } from '@temporalio/common/lib/proto-utils';
import { Worker } from '@temporalio/worker';
import { replayHistories } from 'perdure/testing';
import { collect } from '../support/runs';
import { CALLS } from './calls';
import { filesOf, HISTORIES } from './files';
import { codec } from './key';
import { RUNS } from './runs';

const BUNDLE = readFileSync(join(__dirname, '../../dist/workflow-bundle.js'), 'utf8');
const historyIn = (file) => historyFromJSON(JSON.parse(readFileSync(join(HISTORIES, file), 'utf8')));

function patched(code, before, after) {
  expect(code.split(before).length).toBe(2);
  return code.replace(before, after);
}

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

// Temporal does not compare an activity's input. A reworded error or note would change the prefix of each open run.
test('the workflow rebuilds each recorded conversation word for word', async () => {
  const files = readdirSync(HISTORIES).filter((name) => name.endsWith('.json') && !name.startsWith('encrypted'));
  const histories = files.map((name) => ({ workflowId: name.split('.')[0], history: historyIn(name) }));
  const hashes = histories
    .flatMap(({ history }) => history.events)
    .flatMap((event) => event.activityTaskScheduledEventAttributes?.input.payloads ?? [])
    .flatMap(({ data }) => JSON.parse(Buffer.from(data).toString()).hash ?? []);
  const guarded = patched(
    BUNDLE,
    'ref() {',
    `ref() { if (!${JSON.stringify(hashes)}.includes(this.hash)) throw new Error('reworded');`,
  );
  const failing = async (code, some) => {
    const results = await collect(Worker.runReplayHistories({ workflowBundle: { code } }, some));
    return results.flatMap(({ error, workflowId }) => (error ? workflowId : []));
  };
  expect(await failing(guarded, histories)).toEqual([]);
  const cut = histories.filter(({ workflowId }) => workflowId === 'cut-reply');
  expect(await failing(patched(guarded, 'Continue exactly where', 'Go on where'), cut)).toEqual(['cut-reply']);
});

test.each([
  ['loses a timer', 'once-reconcile', 'await steps.wait(policy.settle ?? 0)', 'true'],
  ['renames an activity', 'compaction', "'agent:compact'", "'agent:summarise'"],
])('the replay fails on a workflow that %s', async (_, name, before, after) => {
  const workflowBundle = { code: patched(BUNDLE, before, after) };
  const replay = Worker.runReplayHistory({ workflowBundle }, historyIn(`${name}.1.json`), name);
  await expect(replay).rejects.toThrow(/nondeterminism/i);
});
