// What runs cost while they wait for a person.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { memoryOf } from '../endurance/support.mjs';
import { perdure } from './contestants.mjs';
import { answerFor, taskFor } from './workload.mjs';

const AT_ONCE = 25;

export async function waiting(stage, { runs, seconds }) {
  const worker = await perdure(stage, 'waiting');
  const ids = Array.from({ length: runs }, (_, index) => `waiting-${index}`);
  const describe = (id) => stage.temporal.workflow.getHandle(id).describe();
  async function total(work) {
    const queue = ids.values();
    let sum = 0;
    const drain = async () => {
      for (const id of queue) {
        const count = await work(id);
        sum += count;
      }
    };
    await worker.guard(Promise.all(Array.from({ length: AT_ONCE }, drain)));
    return sum;
  }

  const events = await total(async (id) => {
    await worker.client.start('asker', { id, task: taskFor(id, 2) });
    for (;;) {
      await sleep(400);
      const { memo, status, historyLength } = await describe(id);
      assert.equal(status.name, 'RUNNING');
      if (memo.status === 'waiting') return historyLength;
    }
  });
  await sleep(seconds * 1000);
  const eventsAdded = (await total(async (id) => (await describe(id)).historyLength)) - events;
  const { now: megabytes, peak: peakMegabytes } = memoryOf(worker.pid);

  // The oldest has left the worker's cache, and must still go on when it is approved.
  const oldest = worker.client.get(ids[0]);
  await oldest.approve((await oldest.approvals())[0].id);
  assert.equal((await oldest.result()).text, answerFor(2));
  await worker.stop();
  return { runs, seconds, megabytes, peakMegabytes, eventsAdded };
}
