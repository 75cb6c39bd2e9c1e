// Where the workers of Perdure and the floor spend a turn, from their CPU profiles.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { floor, perdure } from './contestants.mjs';
import { interleave } from './rounds.mjs';
import { openStage } from './stage.mjs';
import { clock, TURNS } from './workload.mjs';

const ROUNDS = 4;
/** A sample goes to the first part that matches its function's "URL name". */
const PARTS = {
  "Entering the workflow's sandbox": /^\S* runInContext$/,
  'Messages between threads': /^\S* postMessage$|^node:internal\/(worker|event_target|per_context\/messageport)/,
  "Temporal's SDK": /node_modules\/(@temporalio|rxjs|protobufjs|@protobufjs|long|nexus-rpc)\//,
  "The model's SDK and HTTP": /node_modules\/@anthropic-ai\/|undici|^node:internal\/webstreams/,
  'The workflow bundle': /workflow-bundle/,
  "Perdure's other code, and zod": /node_modules\/zod\/|^(?!.*node_modules).*\/dist\//,
  'Garbage collection': /\(garbage collector\)$/,
  'The rest, mostly Node itself': /^/,
};

/** Leaves the profiles in `dir`, and gives each part's milliseconds a turn, over all threads. */
export async function profile(dir) {
  const stage = await openStage({ profiles: dir });
  const contestants = { perdure: await perdure(stage), floor: await floor(stage) };
  await interleave(stage, contestants, { rounds: 2, turns: TURNS });
  const from = clock();
  await interleave(stage, contestants, { rounds: ROUNDS, turns: TURNS });
  const to = clock();
  await Promise.all(Object.values(contestants).map((contestant) => contestant.stop()));
  await stage.close();

  const table = Object.fromEntries([...Object.keys(PARTS), 'All'].map((part) => [part, { perdure: 0, floor: 0 }]));
  for (const name of Object.keys(contestants))
    for (const file of readdirSync(join(dir, name)))
      for (const { frame, micros } of busySamples(join(dir, name, file), from, to))
        for (const part of [Object.keys(PARTS).find((each) => PARTS[each].test(frame)), 'All'])
          table[part][name] += micros / 1000 / (ROUNDS * TURNS);
  return table;
}

function* busySamples(file, from, to) {
  const { nodes, samples, timeDeltas, startTime } = JSON.parse(readFileSync(file, 'utf8'));
  const frames = new Map(nodes.map(({ id, callFrame }) => [id, `${callFrame.url} ${callFrame.functionName}`]));
  let at = startTime;
  for (const [index, id] of samples.entries()) {
    at += timeDeltas[index];
    const frame = frames.get(id);
    if (at >= from && at <= to && frame !== ' (idle)') yield { frame, micros: timeDeltas[index] };
  }
}
