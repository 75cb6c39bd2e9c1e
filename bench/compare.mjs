// `npm run bench`: compares Perdure with the floor and two peers, on a scripted model. docs/benchmarks.md has the method.
//
//   --quick        only Perdure, with and without a quick tool, and the floor, within a minute, and nothing is written
//   --only PARTS   only these parts of the full benchmark, with commas between them, and nothing is written
//   --json         print the figures as one JSON object
//   --profile DIR  print where the workers of Perdure and the floor spend a turn, and leave their CPU profiles in DIR
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { floor, perdure, perdureQuick } from './compare/contestants.mjs';
import { profile } from './compare/profile.mjs';
import { interleave } from './compare/rounds.mjs';
import { openStage } from './compare/stage.mjs';
import { TURNS } from './compare/workload.mjs';

/** Since the process began. A busy machine gets fewer rounds, and then shorter ones, rather than a longer wait. */
const QUICK_DEADLINE_MS = 40_000;
const FEWEST_TURNS = 20;

const { values: flags } = parseArgs({
  options: {
    quick: { type: 'boolean' },
    json: { type: 'boolean' },
    only: { type: 'string' },
    profile: { type: 'string' },
  },
});
const toJson = (figures, indent) =>
  JSON.stringify(figures, (_, value) => (typeof value === 'number' ? +value.toFixed(3) : value), indent);

async function quick() {
  const stage = await openStage();
  const [ours, local, least] = await Promise.all([perdure(stage), perdureQuick(stage), floor(stage)]);
  const contestants = { perdure: ours, quick: local, floor: least };
  const warmUp = await interleave(stage, contestants, { rounds: 1, turns: 15 });
  const msForAll = Object.values(warmUp).reduce((sum, { ms }) => sum + ms, 0);
  const fit = Math.floor((QUICK_DEADLINE_MS - performance.now()) / msForAll);
  const turns = Math.max(FEWEST_TURNS, Math.min(TURNS, fit));
  const turn = await interleave(stage, contestants, { rounds: 4, turns, deadline: QUICK_DEADLINE_MS });
  await Promise.all(Object.values(contestants).map((contestant) => contestant.stop()));
  await stage.close();
  const { ms, events, kib } = turn.perdure;
  const figures = {
    floorRatio: ms / turn.floor.ms,
    quickRatio: turn.quick.ms / turn.floor.ms,
    eventsPerTurn: events,
    kibPerTurn: kib,
    model: 'scripted',
    turns,
    ...turn,
  };
  console.log(toJson(figures, flags.json ? 0 : 2));
}

async function full() {
  const { measureAll } = await import('./compare/measure-all.mjs');
  const { publish } = await import('./compare/publish.mjs');
  const json = toJson(await measureAll(flags.only?.split(',')));
  if (flags.only) return console.log(json);
  const tables = publish(JSON.parse(json));
  console.log(flags.json ? json : tables);
}

// Exiting runs the clean-up, which a signal's default action would skip.
process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143));
if (flags.profile) console.table(JSON.parse(toJson(await profile(resolve(flags.profile)))));
else await (flags.quick ? quick() : full());
