// Each contestant is a process with `run(id, turns)`, which is timed, and `inspect`, which checks that run afterwards.
import assert from 'node:assert/strict';
import { inRoot } from './stage.mjs';
import { answerFor, taskFor } from './workload.mjs';

/** An activity is three events, and so is the workflow task after it. */
const EVENTS_IN_ACTIVITY = 6;

/** The arguments for Node that run a command of the CLI on the benchmark's agents and the task queue `name`. */
export function cliArguments(name, command) {
  const config = inRoot('bench/compare/perdure.config.mjs');
  return [inRoot('dist/cli/main.js'), ...command, '--config', config, '--task-queue', name];
}

export async function perdure(stage, name = 'perdure', { agent = 'reader', command = ['worker'], variables } = {}) {
  const activities = agent === 'quick' ? 1 : 2;
  const client = await stage.connect(name);
  const startedAt = performance.now();
  const worker = await stage.launchWorker(name, cliArguments(name, command), { variables });
  return {
    ...worker,
    client,
    readyMs: performance.now() - startedAt,
    async run(id, turns, replyMs) {
      const run = await client.start(agent, { id, task: taskFor(id, turns, replyMs) });
      const { text, reason } = await run.result();
      return { text: reason ?? text };
    },
    inspect: (id, turns, { text }) =>
      checkModel(stage, id, turns, text).then(() => historyOf(stage, id, turns, activities)),
    stop: () => Promise.all([worker.stop(), client.close()]),
  };
}

export const perdureQuick = (stage) => perdure(stage, 'perdure-quick', { agent: 'quick' });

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
    run: (id, turns, replyMs) =>
      stage.temporal.workflow.execute('aiSdk', {
        workflowId: id,
        taskQueue,
        args: [taskFor(id, turns, replyMs), turns],
      }),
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
  // A slow reply begins with other text.
  assert(text.endsWith(answerFor(turns)), `${id} ended with: ${text}`);
  assert.equal(await stage.mock.ask(id), turns, `${id} skipped a turn or dropped a result.`);
}

/** By the server's own count. Every turn but the last has a call, so it has two activities, unless one is local. */
async function historyOf(stage, id, turns, activities = 2) {
  const { historyLength, historySize, status } = await stage.temporal.workflow.getHandle(id).describe();
  assert.equal(status.name, 'COMPLETED');
  // This also fails for a run that rolled over, of which only the last part would be counted.
  assert(historyLength > EVENTS_IN_ACTIVITY * activities * (turns - 1), `${id} has only ${historyLength} events.`);
  return { events: historyLength, bytes: historySize };
}
