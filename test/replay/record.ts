// Records the scenarios that have no files in test/histories yet.
//
//   npm run record-histories
//
// A released history stands for runs that users still have open, so it is never recorded again. Give a new path a
// new scenario. Each revision has files of its own: delete those of one that is unreleased to record them again.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import type { Client } from 'perdure/client';
import { type Rig, saveHistories, startRig } from 'perdure/testing';
import { PACKAGE_DIR } from '../support/fleet';
import type { Wire } from '../support/mock-types';
import { collect } from '../support/runs';
import { CALLS } from './calls';
import { CHANGES } from './changes';
import { filesOf, HISTORIES, stemOf } from './files';
import { RUNS } from './runs';
import type { Scenario } from './scenario';

/** Paging starts above a megabyte. Those histories are padding for the most part, and shrink a thousandfold. */
const ZIP_ABOVE = 500_000;

/** Plays a scenario, and gives the events of each of its executions. */
async function play(rig: Rig, id: string, scenario: Scenario): Promise<Wire[][]> {
  const { agent, options, steer, status = 'completed', shows } = scenario;
  const started = await rig.start(agent, { ...options, id });
  const { client, run, finish } = started;
  const second = await steer?.(started);
  const ids = typeof second === 'string' ? [id, second] : [id];
  for (const each of ids) await client.get(each).result();
  const result = await finish();
  assert.equal(result.status, status, result.reason);

  const keys = scenario.keys ? await keyHistories(client) : [];
  const folder = mkdtempSync(join(tmpdir(), 'perdure-histories-'));
  const files = (await Promise.all(ids.map((each) => saveHistories(client, each, folder)))).flat();
  const histories = [...files.map((file) => readFileSync(file, 'utf8')), ...keys].map(
    (text) => JSON.parse(text).events,
  );
  rmSync(folder, { recursive: true });

  const activities = histories.flat().flatMap((event) => event.activityTaskScheduledEventAttributes ?? []);
  const seen = JSON.stringify([
    await collect(run.events()),
    activities.map(({ activityType }) => activityType.name).join(' '),
    histories.map((events) => events.at(-1)),
  ]);
  for (const text of shows) assert(seen.includes(text), `The run does not show ${text}.`);
  return histories;
}

/** The histories of the server's key workflows. */
async function keyHistories({ temporal }: Client): Promise<string[]> {
  const found = await collect(temporal.workflow.list({ query: "WorkflowType = 'perdureKey'" }));
  const read = ({ workflowId, runId }: Wire) => temporal.workflow.getHandle(workflowId, runId).fetchHistory();
  return (await Promise.all(found.map(read))).map(historyToJSON);
}

/** One event a line, with nothing of the machine that recorded it. */
function toText(events: Wire[]): string {
  const marks = [`@${hostname()}`, PACKAGE_DIR, 'node_modules'];
  const scrub = (key: string, value: unknown): unknown => {
    if (key === 'stackTrace') return undefined;
    if (typeof value !== 'string') return value;
    // An identity is also part of the name of a worker's own task queue.
    const text = value.split(`${process.pid}@${hostname()}`).join('recorder');
    const decoded = key === 'data' ? Buffer.from(text, 'base64').toString() : text;
    for (const mark of marks) assert(!decoded.includes(mark), `"${key}" holds ${mark}.`);
    return text;
  };
  return `{"events":[\n${events.map((event) => JSON.stringify(event, scrub)).join(',\n')}\n]}\n`;
}

async function main(): Promise<void> {
  mkdirSync(HISTORIES, { recursive: true });
  const wanted = Object.entries({ ...CALLS, ...RUNS, ...CHANGES }).filter(([name]) => !filesOf(name).length);
  if (!wanted.length) return console.log('Every scenario is recorded.');
  const rig = await startRig({ download: false });
  for (const [name, make] of wanted) {
    try {
      const texts = (await play(rig, name, make())).map(toText);
      for (const [index, text] of texts.entries()) {
        const file = join(HISTORIES, `${stemOf(name)}.${index + 1}.json`);
        if (text.length > ZIP_ABOVE) writeFileSync(`${file}.gz`, gzipSync(text, { level: 9 }));
        else writeFileSync(file, text);
      }
      console.log(`Recorded ${name}.`);
    } catch (error) {
      console.error(`Could not record ${name}: ${(error as Error).message}`);
      process.exitCode = 1;
    }
    await rig.reset();
  }
  await rig.close();
}

void main();
