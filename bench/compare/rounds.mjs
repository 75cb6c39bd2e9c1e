// Times contestants against each other.
import { existsSync, readFileSync } from 'node:fs';
import { median } from '../median.mjs';

/** The CPU time of a process and its threads, in milliseconds. Only Linux tells. */
function cpuOf(pid) {
  if (!existsSync(`/proc/${pid}/stat`)) return Number.NaN;
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return 10 * (Number(fields[11]) + Number(fields[12]));
}

let serial = 0;

/** Does `runs` runs at once, and gives what one turn of them cost. */
export async function measure(stage, contestant, { runs = 1, turns }) {
  const ids = Array.from({ length: runs }, () => `run-${String(++serial).padStart(4, '0')}`);
  const clocks = () => [performance.now(), ...[contestant, stage.server, stage.mock].map(({ pid }) => cpuOf(pid))];
  const before = clocks();
  const results = await contestant.guard(Promise.all(ids.map((id) => contestant.run(id, turns))));
  const [ms, workerCpu, serverCpu, mockCpu] = clocks().map((now, i) => (now - before[i]) / (runs * turns));
  let stored;
  for (const [index, id] of ids.entries()) stored = await contestant.inspect(id, turns, results[index]);
  return { ms, workerCpu, serverCpu, mockCpu, events: stored.events / turns, kib: stored.bytes / 1024 / turns };
}

/**
 * Gives every contestant a go in each round, in an order that rotates, so that a change in the machine's load falls on
 * all alike. No round starts that would likely end after `deadline`. Resolves to each one's medians and times.
 */
export async function interleave(stage, contestants, { rounds, deadline = Number.POSITIVE_INFINITY, ...load }) {
  const names = Object.keys(contestants);
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0, took = 0; round < rounds && (!round || performance.now() + took < deadline); round++) {
    const startedAt = performance.now();
    for (const place of names.keys()) {
      const name = names[(place + round) % names.length];
      samples[name].push(await measure(stage, contestants[name], load));
    }
    took = performance.now() - startedAt;
  }
  const summarise = (all) => ({
    ...Object.fromEntries(Object.keys(all[0]).map((field) => [field, median(all.map((sample) => sample[field]))])),
    rounds: all.map(({ ms }) => ms),
  });
  return Object.fromEntries(names.map((name) => [name, summarise(samples[name])]));
}
