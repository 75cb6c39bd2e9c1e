// Measures what a shared key adds to a run-once call that no other run contends for. Needs a build.
import { defineAgent, defineTool } from 'perdure';
import { scriptedModel, startRig } from 'perdure/testing';
import { z } from 'zod';
import { median } from './median.mjs';

const TARGET = { ms: 150, actions: 6 };
const [CALLS, ROUNDS] = [30, 5];
/** The events that stand for an action which Temporal Cloud bills. A signal is counted where it arrives. */
const BILLED =
  /^(workflowExecution(Started|Signaled|UpdateAccepted)|activityTaskScheduled|timerStarted)EventAttributes$/;

const agent = (name, sharing) => {
  const input = z.object({ n: z.int() });
  const pay = defineTool({
    name: 'pay',
    description: 'Pays.',
    input,
    effect: 'once',
    key: ({ n }) => n,
    run: () => 'ok',
    ...sharing,
  });
  const model = scriptedModel(({ turn }) =>
    turn > CALLS ? { text: 'Done.' } : { calls: [{ name: 'pay', input: { n: turn } }] },
  );
  return defineAgent({ name, model, tools: [pay] });
};

const rig = await startRig();
const shared = agent('shared', { keyScope: ({ context }) => context.round });
const { client, finish } = await rig.start(agent('own'), { worker: { agents: [shared] } });
await finish();

async function actionsIn(id) {
  const { events } = await client.temporal.workflow.getHandle(id).fetchHistory();
  return events.filter((event) => Object.keys(event).some((field) => BILLED.test(field) && event[field])).length;
}

const ms = { own: [], shared: [] };
const actions = { own: 0, shared: 0 };
// Round 0 warms up.
for (let round = 0; round <= ROUNDS; round++)
  for (const name of round % 2 ? ['own', 'shared'] : ['shared', 'own']) {
    const startedAt = performance.now();
    const run = await client.start(name, { task: 'Go.', context: { round } });
    const { usage } = await run.result();
    if (usage.toolCalls !== CALLS) throw new Error(`Only ${usage.toolCalls} calls ran.`);
    if (round) ms[name].push((performance.now() - startedAt) / CALLS);
    actions[name] += await actionsIn(run.id);
  }
let keys = 0;
for await (const { workflowId } of client.temporal.workflow.list({ query: "WorkflowType = 'perdureKey'" })) {
  actions.shared += await actionsIn(workflowId);
  keys++;
}
await rig.close();
if (keys !== CALLS * (ROUNDS + 1)) throw new Error(`Only ${keys} keys were listed.`);

const added = { ms: median(ms.shared) - median(ms.own), actions: (actions.shared - actions.own) / keys };
console.log(
  `A turn takes ${median(ms.own).toFixed(0)} ms with a run's own key, and ${median(ms.shared).toFixed(0)} ms with a shared one.`,
);
for (const [unit, amount] of Object.entries(added))
  console.log(
    `Added: ${amount.toFixed(1)} ${unit}, against a target of ${TARGET[unit]}${amount > TARGET[unit] ? ' MISSED' : ''}`,
  );
process.exitCode = added.ms > TARGET.ms || added.actions > TARGET.actions ? 1 : 0;
