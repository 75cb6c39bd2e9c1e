// What runs cost while they wait for a person.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { actionsDuring } from '../compare/actions.mjs';
import { perdure } from '../compare/contestants.mjs';
import { openStage } from '../compare/stage.mjs';
import { answerFor, taskFor } from '../compare/workload.mjs';
import { median } from '../median.mjs';
import { memoryOf } from './support.mjs';

const AT_ONCE = 25;
const IDLE_MS = 30_000;
const PAGE = 1000;

export async function waiting({ runs }) {
  const stage = await openStage({ countsActions: true });
  const worker = await perdure(stage, 'waiting');
  const ids = Array.from({ length: runs }, (_, index) => `waiting-${index}`);
  const queue = ids.entries();
  async function startRuns() {
    for (const [index, id] of queue) {
      await worker.client.start('asker', { id, task: taskFor(id, 2) });
      for (let isWaiting = false; !isWaiting; ) {
        await sleep(400);
        const { memo, status } = await stage.temporal.workflow.getHandle(id).describe();
        assert.equal(status.name, 'RUNNING');
        isWaiting = memo.status === 'waiting';
      }
      if ((index + 1) % 1000 === 0) console.log(`${index + 1} runs: ${memoryOf(worker.pid).now} MB`);
    }
  }
  await worker.guard(Promise.all(Array.from({ length: AT_ONCE }, startRuns)));
  const idleActions = await actionsDuring(stage, () => sleep(IDLE_MS));

  const times = [];
  // A query is an action, so this also shows whether the list asked any run.
  const listActions = await actionsDuring(stage, async () => {
    for (let round = 0; round < 5; round++) {
      const startedAt = performance.now();
      const page = await worker.client.waits();
      times.push(Math.round(performance.now() - startedAt));
      assert.equal(page.length, Math.min(runs, PAGE));
    }
  });

  // The oldest has left the worker's cache, and must still go on when it is approved.
  const oldest = worker.client.get(ids[0]);
  await oldest.approve((await oldest.approvals())[0].id);
  assert.equal((await oldest.result()).text, answerFor(2));
  const { peak } = memoryOf(worker.pid);
  await worker.stop();
  await stage.close();
  return {
    [`${runs} waiting runs cost no actions (${idleActions} in ${IDLE_MS / 1000} s)`]: idleActions === 0,
    [`worker under 500 MB (peak ${peak})`]: peak < 500,
    [`first page of waits under 1 s (median of ${times.join(', ')} ms)`]: median(times) < 1000,
    [`the page asks no run (${listActions} actions)`]: listActions === 0,
  };
}
