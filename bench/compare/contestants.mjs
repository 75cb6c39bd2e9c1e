// Each contestant is a process with `run(id, turns)`, which is timed, and `inspect`, which checks that run afterwards.
import assert from 'node:assert/strict';
import { inRoot } from './stage.mjs';
import { answerFor, taskFor } from './workload.mjs';

/** An activity is three events, and so is the workflow task after it. */
const EVENTS_IN_TWO_ACTIVITIES = 12;

export async function perdure(stage, name = 'perdure') {
  const config = inRoot('bench/compare/perdure.config.mjs');
  const args = [inRoot('dist/cli/main.js'), 'worker', '--config', config, '--task-queue', name];
  const client = await stage.connect(name);
  const startedAt = performance.now();
  const worker = await stage.launchWorker(name, args);
  return {
    ...worker,
    client,
    readyMs: performance.now() - startedAt,
    async run(id, turns) {
      const run = await client.start('reader', { id, task: taskFor(id, turns) });
      const { text, reason } = await run.result();
      return { text: reason ?? text };
    },
    inspect: (id, turns, { text }) => checkModel(stage, id, turns, text).then(() => historyOf(stage, id, turns)),
    stop: () => Promise.all([worker.stop(), client.close()]),
  };
}

export async function floor(stage) {
  const taskQueue = 'floor';
  return {
    ...(await stage.launchWorker(taskQueue, [inRoot('bench/compare/floor-worker.mjs')])),
    run: (id, turns) => stage.temporal.workflow.execute('floor', { workflowId: id, taskQueue, args: [turns] }),
    inspect: (id, turns) => historyOf(stage, id, turns + 1),
  };
}

export async function aiSdk(stage, node) {
  const taskQueue = 'ai-sdk';
  return {
    ...(await stage.launchWorker(taskQueue, [inRoot('bench/peers/ai-sdk-worker.mjs')], { node })),
    run: (id, turns) =>
      stage.temporal.workflow.execute('aiSdk', { workflowId: id, taskQueue, args: [taskFor(id, turns), turns] }),
    inspect: (id, turns, text) => checkModel(stage, id, turns, text).then(() => historyOf(stage, id, turns)),
  };
}

export async function langGraph(stage, node) {
  const child = stage.launch('langgraph', [inRoot('bench/peers/langgraph.mjs')], { node, ipc: true });
  await child.ask();
  return {
    ...child,
    run: (id, turns) => child.ask({ id, task: taskFor(id, turns), turns }),
    inspect: (id, turns, { text, bytes }) => checkModel(stage, id, turns, text).then(() => ({ bytes })),
  };
}

async function checkModel(stage, id, turns, text) {
  assert.equal(text, answerFor(turns), `${id} ended with: ${text}`);
  assert.equal(await stage.mock.ask(id), turns, `${id} skipped a turn or dropped a result.`);
}

/** By the server's own count. Every turn but the last has a call, so it has two activities. */
async function historyOf(stage, id, turns) {
  const { historyLength, historySize, status } = await stage.temporal.workflow.getHandle(id).describe();
  assert.equal(status.name, 'COMPLETED');
  // This also fails for a run that rolled over, of which only the last part would be counted.
  assert(historyLength > EVENTS_IN_TWO_ACTIVITIES * (turns - 1), `${id} has only ${historyLength} events.`);
  return { events: historyLength, bytes: historySize };
}
