// Whether a healthy worker keeps its attempts alive: under many slow replies, and through a pause.
import { setTimeout as sleep } from 'node:timers/promises';
import { memoryOf } from '../endurance/support.mjs';
import { perdure } from './contestants.mjs';
import { SLOW, taskFor } from './workload.mjs';

/** So many runs of each kind start over one period of the slowest heartbeat, so a pause catches some just before a beat. */
const PHASES = { count: 20, ms: 4000 };

/** Nothing here throws, so an attempt that was repeated has timed out. */
async function timedOutAttempts(stage, ids) {
  let count = 0;
  for (const id of ids)
    for (const event of (await stage.temporal.workflow.getHandle(id).fetchHistory()).events)
      count +=
        (event.activityTaskStartedEventAttributes?.attempt ?? 1) -
        1 +
        (event.activityTaskTimedOutEventAttributes ? 1 : 0);
  return count;
}

/** Starts all runs together on one new worker. The clock stops at the last result. */
export async function slowCrowd(stage, { runs, turns }) {
  const worker = await perdure(stage, 'load');
  const ids = Array.from({ length: runs }, (_, index) => `load-${index}`);
  const startedAt = performance.now();
  const results = await worker.guard(Promise.all(ids.map((id) => worker.run(id, turns, SLOW.ms))));
  const seconds = (performance.now() - startedAt) / 1000;
  const { peak: peakMegabytes } = memoryOf(worker.pid);
  for (const [index, id] of ids.entries()) await worker.inspect(id, turns, results[index]);
  await worker.stop();
  const timedOut = await timedOutAttempts(stage, ids);
  return { runs, turns, seconds, ratio: seconds / ((turns * SLOW.ms) / 1000), peakMegabytes, timedOut };
}

/** Stops a worker in the middle of replies and tools. Tries each length in turn, up to the first that costs an attempt. */
export async function longestPause(stage, { seconds: lengths }) {
  const worker = await perdure(stage, 'pause');
  const tried = [];
  for (const seconds of lengths) {
    const runs = [];
    for (let phase = 0; phase < PHASES.count; phase++) {
      const [replying, calling] = ['reply', 'tool'].map((kind) => `pause-${seconds}-${kind}-${phase}`);
      runs.push(
        worker.client.start('reader', { id: replying, task: taskFor(replying, 1, 2 * SLOW.ms) }),
        worker.client.start('dawdler', { id: calling, task: taskFor(calling, 2) }),
      );
      await sleep(PHASES.ms / PHASES.count);
    }
    const handles = await Promise.all(runs);
    await sleep(2000);
    worker.signal('SIGSTOP');
    await sleep(seconds * 1000);
    worker.signal('SIGCONT');
    await worker.guard(Promise.all(handles.map((run) => run.result())));
    const timedOut = await timedOutAttempts(
      stage,
      handles.map(({ id }) => id),
    );
    tried.push({ seconds, attempts: handles.length, timedOut });
    if (timedOut) break;
  }
  await worker.stop();
  return { survivedSeconds: tried.findLast(({ timedOut }) => !timedOut)?.seconds ?? 0, tried };
}
