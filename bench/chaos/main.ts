// Runs many agents while their workers and server are killed and paused, then checks them against a ledger.
//
//   npm run chaos -- [--short] [--seed TEXT] [--without retry-guard|key-guard|fence]
//
// The seed fixes the script, the ledger's faults and the order of the strikes. What a strike hits depends on timing.
// It exits 1 when a property is broken, and 2 when the test itself could not run.
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import type { RunResult } from 'perdure/client';
import { type Fleet, startFleet } from '../../test/support/fleet';
import { type Dice, diceFor, pick } from './dice';
import { type Fault, Havoc } from './havoc';
import { Ledger } from './ledger';
import { reply } from './model';
import { GUARDS, packageWithout } from './sabotage';
import { judge } from './verdict';

type Form = { runs: number } & Record<Fault, number>;

const FULL: Form = { runs: 200, kill: 30, pause: 4, server: 3 };
const SHORT: Form = { runs: 15, kill: 3, pause: 1, server: 1 };
const WORKERS = 3;
/** A run that has not ended this long after the last strike counts as lost. */
const PATIENCE_MS = 600_000;

async function main(): Promise<boolean> {
  const { short, seed, without } = parseArgs({
    options: { short: { type: 'boolean' }, seed: { type: 'string', default: '1' }, without: { type: 'string' } },
  }).values;
  const guard = (Object.keys(GUARDS) as (keyof typeof GUARDS)[]).find((name) => name === without);
  if (without && !guard && without !== 'fence') throw new Error(`--without takes ${Object.keys(GUARDS)} or fence.`);
  const dice = diceFor(seed);
  const ledger = new Ledger(dice, without !== 'fence');
  const startedAt = Date.now();
  console.log(`Seed ${seed}${without ? `, without the ${without}` : ''}. The model is scripted.`);

  const fleet = await startFleet({
    config: join(__dirname, 'config.mjs'),
    packageDir: guard && packageWithout(guard),
    model: (request) => reply(dice, request),
    host(visit) {
      havoc.notice(visit);
      return ledger.serve(visit);
    },
  });
  const havoc: Havoc = new Havoc(fleet);
  try {
    const results = await runUnderFire(fleet, havoc, dice, short ? SHORT : FULL);
    const { counts, breaches } = await judge(fleet, ledger, results);
    const rollovers = (await fleet.client.temporal.workflow.count("ExecutionStatus = 'ContinuedAsNew'")).count;
    console.table({
      runs: results.size,
      'sub-agents': counts.subAgents,
      rollovers,
      'worker kills': havoc.done.kill,
      'worker pauses': havoc.done.pause,
      'server kills': havoc.done.server,
      'model requests': fleet.model.count,
      calls: counts.calls,
      'once effects': ledger.effects.size,
      'unknown outcomes': counts.unknownOutcomes,
      'answers to reconcile': ledger.counts.reconciles,
      'late attempts fenced off': ledger.counts.fenced,
      seconds: Math.round((Date.now() - startedAt) / 1000),
    });
    const all = Object.entries({ ...breaches, 'no worker died by itself': havoc.deaths() });
    for (const [property, found] of all)
      console.log(
        found.length
          ? `BROKEN: ${property} (${found.length})\n  ${found.slice(0, 5).join('\n  ')}`
          : `holds: ${property}`,
      );
    return all.every(([, found]) => !found.length);
  } finally {
    await fleet.close();
  }
}

/** Starts a few runs before each strike, so that every strike finds work under way. */
async function runUnderFire(
  fleet: Fleet,
  havoc: Havoc,
  dice: Dice,
  { runs, ...counts }: Form,
): Promise<Map<string, RunResult | undefined>> {
  const faults = Object.entries(counts)
    .flatMap(([fault, count]) =>
      Array.from({ length: count }, (_, n) => ({ fault: fault as Fault, at: (n + dice('order', fault, n)) / count })),
    )
    .sort((a, b) => a.at - b.at);
  await Promise.all(Array.from({ length: WORKERS }, () => havoc.addWorker().ready));

  const results = new Map<string, RunResult | undefined>();
  const giveUp = new AbortController();
  setMaxListeners(0, giveUp.signal);
  const endings: Promise<unknown>[] = [];
  for (const [index, { fault }] of faults.entries()) {
    // One pause at a time, so that others are left to take over.
    if (fault === 'pause') await havoc.calm();
    while (results.size < (runs * (index + 1)) / faults.length) {
      const id = `run-${results.size + 1}`;
      const run = await fleet.client.start(pick(['steady', 'rolling'], dice('agent', id)), { id, task: id });
      results.set(id, undefined);
      const ending = run.result({ signal: giveUp.signal });
      endings.push(ending.then((result) => results.set(id, result)).catch((error) => console.log(`${id}: ${error}`)));
    }
    if (fault !== 'pause') await sleep(500 + 1500 * dice('wait', index));
    await havoc.strike(fault, dice('victim', index));
    console.log(`${fault}, with ${[...results.values()].filter((result) => !result).length} runs open`);
  }
  setTimeout(() => giveUp.abort(), PATIENCE_MS).unref();
  await Promise.all([...endings, havoc.calm()]);
  // An attempt that has just woken up gets its chance to land.
  await sleep(2000);
  return results;
}

process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143));
main().then(
  (held) => process.exit(held ? 0 : 1),
  (error: unknown) => {
    console.error(error);
    process.exit(2);
  },
);
