// Seconds from kill -9 to the next turn, with a second worker already polling and every setting at its default.
import assert from 'node:assert/strict';
import { median } from '../median.mjs';
import { call, senderOf, withFleet } from './support.mjs';

/** `at` is what the worker is doing when it dies. */
const KINDS = {
  'in a tool': { tool: 'work', at: 'work', target: 13 },
  'in a model call': { tool: 'work', at: 'model', target: 13 },
  'between them': { tool: 'work', at: 'work.check', target: 13 },
  'in a once tool': { tool: 'send', at: 'send', target: 20 },
  'in a once tool with reconcile': { tool: 'pay', at: 'pay', target: 20 },
};

/** For each kind, the seconds of each round. */
export async function secondsToNextTurn({ rounds }) {
  let fleet;
  let trial;
  /** Kills the worker, the first time that it comes to the trial's place. */
  async function reach(place, pid) {
    if (trial.killedAt || place !== trial.at) return;
    trial.killedAt = Date.now();
    await fleet.workers.get(pid).kill();
  }
  async function host({ what, pid }) {
    await reach(what, pid);
    return what.endsWith('.check') ? false : { applied: false };
  }
  async function model(request) {
    if (!request.turn) {
      await reach('model', senderOf(request));
      return call(trial.tool, { id: 'a' });
    }
    trial.nextTurnAt ??= request.at;
    return { text: 'Done.' };
  }

  const times = {};
  await withFleet({ model, host }, async (started) => {
    fleet = started;
    await fleet.addWorker().ready;
    for (const name of Object.keys(KINDS)) {
      times[name] = [];
      for (let round = 0; round < rounds; round++) {
        await fleet.addWorker().ready;
        trial = { ...KINDS[name] };
        assert.equal((await (await fleet.client.start('recovery', { task: name })).result()).status, 'completed');
        assert(trial.killedAt, `No worker was killed ${name}.`);
        times[name].push(Math.round((trial.nextTurnAt - trial.killedAt) / 100) / 10);
      }
    }
  });
  return times;
}

export async function recovery({ rounds }) {
  const rows = {};
  for (const [name, seconds] of Object.entries(await secondsToNextTurn({ rounds })))
    rows[name] = { 'median s': median(seconds), 'most s': Math.max(...seconds) };
  console.table(rows);
  return Object.fromEntries(
    Object.entries(KINDS).map(([name, { target }]) => [`${name} within ${target} s`, rows[name]['most s'] <= target]),
  );
}
