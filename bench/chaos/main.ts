// Runs many agents while their workers and server are killed and paused, then checks them against a ledger.
//
//   npm run chaos -- [--short] [--seed TEXT] [--without retry-guard|key-guard|shared-key|pin|approval|fence]
//
// The seed fixes the script, the ledger's faults and the order of the strikes. What a strike hits depends on timing.
// It exits 1 when a property is broken, and 2 when the test itself could not run.
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import type { RunResult } from 'perdure/client';
import { type Fleet, startFleet } from '../../test/support/fleet';
import { Approver } from './approver';
import { type Dice, diceFor, pick } from './dice';
import { type Fault, Havoc } from './havoc';
import { Ledger } from './ledger';
import { Meddler } from './meddler';
import { reply } from './model';
import { GUARDS, packageWithout } from './sabotage';
import { heldKeys, judge } from './verdict';

type Form = { runs: number } & Record<Fault, number>;

const FULL: Form = { runs: 1000, kill: 100, pause: 4, server: 10 };
const SHORT: Form = { runs: 30, kill: 3, pause: 1, server: 1 };
const WORKERS = 3;
const MOST_OPEN = 80;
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
      meddler.notice(visit);
      approver.notice(visit);
      return ledger.serve(visit);
    },
  });
  const havoc: Havoc = new Havoc(fleet);
  const meddler: Meddler = new Meddler(fleet, dice);
  const approver: Approver = new Approver(fleet, dice);
  // A new plan starts a new prefix, so this model cannot insist on the old one.
  const changing = fleet.api.script('changing', (request) => reply(dice, request), { appendOnly: false });
  try {
    const results = await runUnderFire(fleet, havoc, meddler, dice, short ? SHORT : FULL);
    const runs = results.size;
    // The key of a terminated run is released by the next run that asks for it.
    const held = (await heldKeys(fleet)).filter((holder) => !meddler.terminated.has(holder.split('/')[0] as string));
    const sweep = `sweep ${runs}`;
    results.set(sweep, await (await fleet.client.start('steady', { id: sweep, task: sweep })).result());
    held.push(...(await heldKeys(fleet)));
    const { counts, breaches } = await judge(fleet, ledger, results, meddler);
    breaches['every request to the model valid'].push(...changing.faults);
    const rollovers = (await fleet.client.temporal.workflow.count("ExecutionStatus = 'ContinuedAsNew'")).count;
    console.table({
      runs,
      'sub-agents': counts.subAgents,
      rollovers,
      'worker kills': havoc.done.kill,
      'worker pauses': havoc.done.pause,
      'server kills': havoc.done.server,
      terminations: meddler.terminated.size,
      'new plans': counts.newPlans,
      'calls with shared keys': counts.sharedCalls,
      'shared effects': [...ledger.effects.keys()].filter((action) => action.startsWith('pool')).length,
      'hooks that hung': counts.hung,
      'model requests': fleet.model.count + changing.count,
      calls: counts.calls,
      programs: counts.programs,
      'calls in programs': counts.innerCalls,
      'actions approved or denied': approver.decisions.size,
      'once effects': ledger.effects.size,
      'unknown outcomes': counts.unknownOutcomes,
      'answers to reconcile': ledger.counts.reconciles,
      'late attempts fenced off': ledger.counts.fenced,
      seconds: Math.round((Date.now() - startedAt) / 1000),
    });
    const all = Object.entries({
      ...breaches,
      'no effect without its approval': approver.bypassed,
      'no key left claimed': held,
      'no worker died by itself': havoc.deaths(),
    });
    for (const [property, found] of all)
      console.log(
        found.length
          ? `BROKEN: ${property} (${found.length})\n  ${found.slice(0, 5).join('\n  ')}`
          : `holds: ${property}`,
      );
    return all.every(([, found]) => !found.length);
  } finally {
    approver.stop();
    await fleet.close();
  }
}

/** Starts a few runs before each strike, so that every strike finds work under way. */
async function runUnderFire(
  fleet: Fleet,
  havoc: Havoc,
  meddler: Meddler,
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
  const openRuns = (): number => [...results.values()].filter((result) => !result).length;
  const giveUp = new AbortController();
  setMaxListeners(0, giveUp.signal);
  const endings: Promise<unknown>[] = [];
  for (const [index, { fault }] of faults.entries()) {
    // One pause at a time, so that others are left to take over.
    if (fault === 'pause') await havoc.calm();
    // On a small machine, runs that start faster than they end would only measure its queues.
    for (const until = Date.now() + 60_000; openRuns() > MOST_OPEN && Date.now() < until; ) await sleep(200);
    while (results.size < (runs * (index + 1)) / faults.length) {
      const id = `run-${results.size + 1}`;
      const agent = pick(['steady', 'steady', 'rolling', 'rolling', 'changing'], dice('agent', id));
      if (agent === 'changing') meddler.changing.add(id);
      const run = await fleet.client.start(agent, { id, task: id });
      results.set(id, undefined);
      const result = (): Promise<RunResult> => run.result({ signal: giveUp.signal });
      const ending = result()
        .then(() => meddler.settled(id))
        .then(result);
      endings.push(ending.then((result) => results.set(id, result)).catch((error) => console.log(`${id}: ${error}`)));
    }
    if (fault !== 'pause') await sleep(500 + 1500 * dice('wait', index));
    await havoc.strike(fault, dice('victim', index));
    console.log(`${fault}, with ${openRuns()} runs open`);
  }
  setTimeout(() => giveUp.abort(), PATIENCE_MS).unref();
  await Promise.all([...endings, havoc.calm()]);
  // An attempt that has just woken up gets its chance to land.
  await sleep(2000);
  return results;
}

process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143));
function abort(error: unknown): never {
  console.error(error);
  process.exit(2);
}

// Left to Node, an uncaught error would exit 1, as a broken property does.
process.on('uncaughtException', abort);
main().then((held) => process.exit(held ? 0 : 1), abort);
