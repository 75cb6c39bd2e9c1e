// A failure here means that a deploy would break users' open runs. Guard the change with `run.revision`.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { replayHistories } from 'perdure/testing';
import { replayFiles } from '../../worker/replay-histories';
import { CALLS } from './calls';
import { CHANGES } from './changes';
import { filesOf, HISTORIES } from './files';
import { codec } from './key';
import { RUNS } from './runs';

const BUNDLE = readFileSync(join(__dirname, '../../dist/workflow-bundle.js'), 'utf8');

function patched(code, before, after) {
  expect(code.split(before).length).toBe(2);
  return code.replace(before, after);
}

const unzipped = mkdtempSync(join(tmpdir(), 'perdure-replay-'));
afterAll(() => rmSync(unzipped, { recursive: true }));

test('every scenario is recorded', () => {
  expect(Object.keys({ ...CALLS, ...RUNS, ...CHANGES }).filter((name) => !filesOf(name).length)).toEqual([]);
});

test('every recorded history replays on the built bundle, with the same inputs', async () => {
  const files = readdirSync(HISTORIES);
  for (const file of files.filter((name) => name.endsWith('.gz')))
    writeFileSync(join(unzipped, file.slice(0, -3)), gunzipSync(readFileSync(join(HISTORIES, file))));
  expect(await replayHistories([HISTORIES, unzipped], { encryption: codec })).toHaveLength(files.length);
});

test.each([
  ['loses a timer', 'once-reconcile', 'await steps.wait(policy.settle ?? 0)', 'true', /nondeterminism/i],
  ['renames an activity', 'compaction', "'agent:compact'", "'agent:summarise'", /nondeterminism/i],
  ['rewords a note', 'cut-reply', 'Continue exactly where', 'Go on where', /gave agent:model an input/],
  [
    'draws one more random id',
    'once-keys',
    'function executeAll(run, calls) {',
    '$& Math.random();',
    /gave tool:pay@1 an input/,
  ],
  [
    'derives other ids',
    'once-keys@2',
    'JSON.stringify([execution, ...place])',
    'JSON.stringify(place)',
    /gave tool:pay@1 an input/,
  ],
  ['changes what a sub-agent is given', 'sub-agent', 'plan.maxDepth) - 1', 'plan.maxDepth) - 2', /an input/],
  [
    'makes one kind of call wait longer',
    'mixed-turn-unhurried',
    'function delegate(run, call) {',
    '$& for (let n = 0; n < 50; n++) await null;',
    /nondeterminism|an input/i,
  ],
])('the replay fails on a workflow that %s', async (_, name, before, after, reason) => {
  const code = patched(BUNDLE, before, after);
  expect(await replayFiles([join(HISTORIES, `${name}.1.json`)], { code }, undefined)).toEqual([
    expect.stringMatching(reason),
  ]);
});
