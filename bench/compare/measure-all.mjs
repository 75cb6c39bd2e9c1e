import { execFileSync } from 'node:child_process';
import { cpus, loadavg, totalmem } from 'node:os';
import { findTemporalCli } from 'perdure/worker';
import { secondsToNextTurn } from '../endurance/recovery.mjs';
import { installPeers } from '../peers/install.mjs';
import { actionsDuring } from './actions.mjs';
import { aiSdk, floor, langGraph, perdure, perdureQuick } from './contestants.mjs';
import { longestPause, slowCrowd } from './load.mjs';
import { interleave, measure } from './rounds.mjs';
import { openStage } from './stage.mjs';
import { startUp } from './start-up.mjs';
import { idleWatchers, openStreams, slowTurns } from './watching.mjs';
import { TURNS } from './workload.mjs';

const CROWD = { runs: 100, turns: 20, rounds: 3 };

async function oneRunAtATime(stage, peers) {
  const onTemporal = {
    perdure: await perdure(stage),
    quick: await perdureQuick(stage),
    floor: await floor(stage),
    aiSdk: await aiSdk(stage, peers.node),
  };
  const all = { ...onTemporal, langGraph: await langGraph(stage, peers.node) };
  const actions = {};
  for (const [name, contestant] of Object.entries(all))
    actions[name] = (await actionsDuring(stage, () => measure(stage, contestant, { turns: TURNS }))) / TURNS;
  // With those runs, the warm-up. A process gets faster for its first few hundred turns.
  await interleave(stage, all, { rounds: 2, turns: TURNS });
  const turn = await interleave(stage, all, { rounds: 7, turns: TURNS });
  for (const name of Object.keys(all)) turn[name].actions = name in onTemporal ? actions[name] : null;
  for (const contestant of Object.values(all)) await contestant.stop();
  return turn;
}

async function manyRunsAtOnce(stage) {
  const both = { perdure: await perdure(stage), floor: await floor(stage) };
  await interleave(stage, both, { rounds: 1, runs: 10, turns: CROWD.turns });
  const crowd = { ...CROWD, ...(await interleave(stage, both, CROWD)) };
  for (const contestant of Object.values(both)) await contestant.stop();
  return crowd;
}

/** By the field of bench/results.json that each fills. Each gets a new server. */
const PARTS = {
  start: (stage) => startUp(stage, { rounds: 5 }),
  turn: oneRunAtATime,
  crowd: manyRunsAtOnce,
  slow: (stage, peers) => slowTurns(stage, { watchers: 10, node: peers.node }),
  idle: (stage) => idleWatchers(stage, { watchers: 10, seconds: 15 }),
  streams: (stage) => openStreams(stage, { runs: 100, watchers: 10 }),
  load: (stage) => slowCrowd(stage, { runs: 500, turns: 3 }),
  pause: (stage) => longestPause(stage, { seconds: [3, 4, 5] }),
  kill: () => secondsToNextTurn({ rounds: 1 }),
};

/** The figures in the tables of docs/benchmarks.md. */
export async function measureAll(names = Object.keys(PARTS)) {
  if (process.platform !== 'linux') throw new Error('The full benchmark reads /proc, so it needs Linux. Pass --quick.');
  if (!names.every((name) => Object.hasOwn(PARTS, name))) throw new Error(`The parts are ${Object.keys(PARTS)}.`);
  const peers = installPeers();
  const startedAt = performance.now();
  const seconds = () => Math.round((performance.now() - startedAt) / 1000);
  const machine = await describeMachine();
  const figures = {};
  for (const name of names) {
    const stage = await openStage({ countsActions: true });
    figures[name] = await PARTS[name](stage, peers);
    await stage.close();
    console.error(`[${seconds()} s] ${name}: ${JSON.stringify(figures[name])}`);
  }
  return { model: 'scripted', machine, peers: peers.versions, seconds: seconds(), ...figures };
}

async function describeMachine() {
  const version = execFileSync(await findTemporalCli(), ['--version'], { encoding: 'utf8', env: {} });
  return {
    date: new Date().toISOString().slice(0, 10),
    cpu: cpus()[0].model,
    cores: cpus().length,
    memoryGib: Math.round(totalmem() / 2 ** 30),
    node: process.version,
    server: /Server ([\d.]+)/.exec(version)?.[1],
    loadBefore: loadavg()[0],
  };
}
