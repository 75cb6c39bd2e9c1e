// One run of many turns. Each is a reply and a call with a 2 KiB result.
import assert from 'node:assert/strict';
import { median } from '../median.mjs';
import { call, memoryOf, senderOf, withFleet } from './support.mjs';

/** In hundredths of the run. A kill resets memory and would hide a leak, so one worker lives from 20 to 99. */
const KILLS_AT = [4, 8, 12, 16, 20, 99];
/** How far the last tenths may lie above the earlier ones and count as flat. */
const FLAT = 1.25;

export async function turns({ turns: total }) {
  const tenths = Array.from({ length: 10 }, () => ({ gaps: [], memory: 0 }));
  const kills = new Set(KILLS_AT.map((share) => (share * total) / 100));
  const seen = { step: -1, at: 0, compactions: 0, peak: 0 };
  let fleet;

  function model(request) {
    const { instructions, body, at } = request;
    const usage = { input: Math.ceil(JSON.stringify(body).length / 4) };
    if (instructions.startsWith('You summarise')) {
      seen.compactions++;
      return { text: 'Many steps are finished.', usage };
    }
    const step = Number(/finished step (\d+)/.exec(JSON.stringify(body.messages.at(-1)))?.[1] ?? 0);
    assert(step === seen.step || step === seen.step + 1, `step ${step} followed step ${seen.step}`);
    const pid = senderOf(request);
    if (step > seen.step && step && fleet.workers.has(pid)) {
      const tenth = tenths[Math.floor(((step - 1) * 10) / total)];
      const { now, peak } = memoryOf(pid);
      tenth.gaps.push(at - seen.at);
      tenth.memory = Math.max(tenth.memory, now);
      seen.peak = Math.max(seen.peak, peak);
      if (step % (total / 10) === 0) console.log(`turn ${step}: ${median(tenth.gaps)} ms, ${tenth.memory} MB`);
    }
    if (step > seen.step) Object.assign(seen, { step, at });
    // At any point of the coming turn.
    if (kills.delete(step)) setTimeout(() => fleet.workers.get(pid)?.kill().then(fleet.addWorker), Math.random() * 50);
    return { ...(step < total ? call('step', { n: step + 1 }) : { text: 'Done.' }), usage };
  }

  await withFleet({ model }, async (started) => {
    fleet = started;
    await fleet.addWorker().ready;
    const run = await fleet.client.start('turns', { task: 'Take every step.', limits: { turns: total + 1 } });
    const { status, reason, turns: taken, usage } = await run.result();
    assert.deepEqual([status, reason, taken, usage.toolCalls], ['completed', undefined, total + 1, total]);
    const { count } = await fleet.client.temporal.workflow.count(`WorkflowId = '${run.id}'`);
    console.log(`${KILLS_AT.length - kills.size} kills, ${seen.compactions} compactions, ${count} executions`);
  });
  assert(seen.compactions > 0, 'The run never compacted.');

  const rows = tenths.map(({ gaps, memory }) => ({
    'median ms': median(gaps),
    'mean ms': Math.round(gaps.reduce((sum, gap) => sum + gap) / gaps.length),
    'most MB': memory,
  }));
  console.table(Object.fromEntries(rows.map((row, index) => [index + 1, row])));
  const growth = (column) => {
    const values = rows.map((row) => row[column]);
    return median(values.slice(7)) / median(values.slice(2, 5));
  };
  const flat = (what, column) => ({
    [`flat ${what} (tenths 8 to 10 are ${growth(column).toFixed(2)} times tenths 3 to 5)`]: growth(column) <= FLAT,
  });
  return {
    ...flat('time', 'median ms'),
    ...flat('memory', 'most MB'),
    [`worker under 500 MB (peak ${seen.peak})`]: seen.peak < 500,
  };
}
