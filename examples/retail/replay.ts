// Replays each task's gold calls through real runs in three ways, and checks that all three end alike.
import { parseArgs } from 'node:util';
import { readData, type Task } from './data';
import { countStruck, FAULTS, type FaultPlan, planFaults } from './replay/faults';
import { type Fleet, startFleet } from './replay/fleet';
import { differences, errorIn, type Played, wasCaught } from './replay/judge';
import { cleanScript, damagedScript, type Step } from './replay/scripts';
import { exitWith, inWorkspace, type Workspace } from './workspace';

const RUNS_AT_ONCE = 16;
const RUN_DEADLINE_MS = 600_000;

type Ways = Record<'clean' | 'damaged' | 'faulty', Played[]>;

exitWith(async () => {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { quick: { type: 'boolean' } } });
  const [folder] = positionals;
  if (!folder) throw new Error('Usage: jiti examples/retail/replay.ts DATA_FOLDER [--quick]');
  const { tables, tasks: all } = readData(folder);
  const stride = values.quick ? Math.ceil(all.length / 6) : 1;
  const tasks = all.filter((_, index) => index % stride === 0);
  console.log(`Replaying ${tasks.length} of ${all.length} tasks. The model is scripted: it plays the gold calls.`);

  return inWorkspace(tables, async (space) => {
    const fleet = startFleet(folder, space);
    const ways = await Promise.race([playWays(space, tasks, values.quick ? 2 : 12), fleet.broken]).finally(fleet.stop);
    return report(tasks, ways, fleet, space.dir);
  });
});

async function playWays(space: Workspace, tasks: Task[], kills: number): Promise<Ways> {
  const play = async (way: string, script: (task: Task, index: number) => Step[], faults?: Map<Task, FaultPlan>) => {
    const started = Date.now();
    const played: Played[] = [];
    const queue = tasks.entries();
    const drain = async (): Promise<void> => {
      for (const [index, task] of queue)
        played[index] = await playTask(space, way, task, script(task, index), faults?.get(task));
    };
    await Promise.all(Array.from({ length: RUNS_AT_ONCE }, drain));
    console.log(`Played ${way} in ${Math.round((Date.now() - started) / 1000)} s.`);
    return played;
  };
  const clean = await play('clean', cleanScript);
  const damaged = await play('damaged', damagedScript);
  const faults = planFaults(tasks, (task) => clean[tasks.indexOf(task)]?.actions ?? [], kills);
  return { clean, damaged, faulty: await play('faulty', cleanScript, faults) };
}

async function playTask(
  { client, store }: Workspace,
  way: string,
  task: Task,
  script: Step[],
  faults: FaultPlan = {},
): Promise<Played> {
  const shop = `${way}-${task.id}`;
  const run = await client.start('retail', {
    id: shop,
    task: JSON.stringify(script),
    context: { shop, task: task.id, faults },
  });
  const { status, text, reason } = await run.result({ signal: AbortSignal.timeout(RUN_DEADLINE_MS) });
  if (reason) console.error(`${shop}: ${reason}`);
  const outcomes: unknown[] = status === 'completed' ? JSON.parse(text) : [];
  return { status, steps: script.map((step, index) => ({ ...step, outcome: outcomes[index] })), ...store.final(shop) };
}

function report(tasks: Task[], ways: Ways, fleet: Fleet, dir: string): boolean {
  const { clean } = ways;
  const problems = clean.map((base, index) =>
    Object.entries(ways).flatMap(([way, played]) =>
      differences(base, played[index] as Played).map(
        (difference) => `Task ${tasks[index]?.id}, ${way}: ${difference}.`,
      ),
    ),
  );
  const gold = clean.flatMap(({ steps }) => steps);
  const damaged = ways.damaged.flatMap(({ steps }) => steps);
  const refused = gold.filter(({ outcome }) => errorIn(outcome).error).length;
  // Agreement would mean nothing if any of these were 0.
  const evidence: [string, number][] = [
    ['gold calls that succeeded, clean', gold.length - refused],
    ['tasks whose database changed', clean.filter(({ changed }) => Object.keys(changed).length).length],
    ['records changed', clean.flatMap(({ changed }) => Object.keys(changed)).length],
    ['run-once actions taken', clean.flatMap(({ actions }) => actions).length],
    ['approvals given, all ways', fleet.approved.size],
    ['damaged calls rejected, then corrected', damaged.filter(wasCaught).length],
    [
      'calls that succeeded by coercion',
      damaged.filter(({ coerced, outcome }) => coerced && !errorIn(outcome).error).length,
    ],
    ...FAULTS.map((fault): [string, number] => [
      `faults: ${fault}${fault === 'refused' ? '' : ' the tool ran'}`,
      countStruck(dir, fault),
    ]),
    ['worker processes ended by SIGKILL', fleet.killed.size],
  ];
  for (const [what, count] of [...evidence, ['gold calls that the shop refused, clean', refused]])
    console.log(`${String(count).padStart(6)}  ${what}`);
  const failures = [
    ...problems.flat(),
    ...evidence.flatMap(([what, count]) => (count ? [] : `Nothing is shown, with 0 ${what}.`)),
  ];
  for (const failure of failures) console.error(failure);
  console.log(`${problems.filter(({ length }) => !length).length} of ${tasks.length} tasks agree in all three ways.`);
  return !failures.length;
}
