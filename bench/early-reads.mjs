// What it would save to start `read` calls while the reply still streams, which Perdure does not do. Needs a build.
// A scripted reply takes 4 s and holds four calls of 1 s each. The arguments of one are complete after each second.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineAgent, defineTool } from 'perdure';
import { scriptedModel, startRig } from 'perdure/testing';
import { z } from 'zod';

const [CALLS, CALL_MS, REPLY_MS] = [4, 1000, 4000];

/** What a call still has to do once the reply is in history. `begun` is its work, had that started early. */
const WAYS = {
  'as it is': () => sleep(CALL_MS),
  'started early': (begun) => begun,
  'the upper bound: calls take no time': () => undefined,
};

/** From one request to the next. */
async function turnMs(rig, parallelCalls, remaining) {
  const [begun, askedAt] = [[], []];
  const run = ({ n }) => remaining(begun[n]);
  const read = defineTool({
    name: 'read',
    description: 'Reads.',
    effect: 'read',
    input: z.object({ n: z.int() }),
    run,
  });
  const model = scriptedModel(async ({ turn }) => {
    askedAt.push(performance.now());
    if (turn > 1) return { text: 'Done.' };
    for (let n = 0; n < CALLS; n++) {
      await sleep(REPLY_MS / CALLS);
      begun.push(sleep(CALL_MS));
    }
    return { calls: begun.map((_, n) => ({ name: 'read', input: { n } })) };
  });
  const { usage } = await rig.run(defineAgent({ name: 'reader', model, tools: [read], parallelCalls }));
  assert.equal(usage.toolCalls, CALLS);
  return Math.round(askedAt[1] - askedAt[0]);
}

const rig = await startRig();
const rows = {};
try {
  for (const parallelCalls of [undefined, 1]) {
    let today;
    for (const [way, remaining] of Object.entries(WAYS)) {
      const ms = await turnMs(rig, parallelCalls, remaining);
      today ??= ms;
      rows[`parallelCalls ${parallelCalls ?? 'by default'}, ${way}`] = {
        ms,
        'saved, %': Math.round(100 * (1 - ms / today)),
      };
    }
  }
} finally {
  await rig.close();
}
console.table(rows);
