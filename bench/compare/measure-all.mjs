import { execFileSync } from 'node:child_process';
import { cpus, loadavg, totalmem } from 'node:os';
import { findTemporalCli } from 'perdure/worker';
import { secondsToNextTurn } from '../endurance/recovery.mjs';
import { installPeers } from '../peers/install.mjs';
import { aiSdk, floor, langGraph, perdure } from './contestants.mjs';
import { interleave } from './rounds.mjs';
import { openStage } from './stage.mjs';
import { startUp } from './start-up.mjs';
import { waiting } from './waiting.mjs';
import { TURNS } from './workload.mjs';

const CROWD = { runs: 100, turns: 20, rounds: 2 };

/** Every figure of docs/benchmarks.md. */
export async function measureAll() {
  if (process.platform !== 'linux') throw new Error('The full benchmark reads /proc, so it needs Linux. Pass --quick.');
  const peers = installPeers();
  const startedAt = performance.now();
  const seconds = () => Math.round((performance.now() - startedAt) / 1000);
  const step = (what) => console.error(`[${seconds()} s] ${what}`);
  const machine = await describeMachine();
  const stage = await openStage();

  step('Start-up');
  const start = await startUp(stage, { rounds: 5 });

  step('One run at a time');
  const ours = { perdure: await perdure(stage), floor: await floor(stage) };
  const theirs = { aiSdk: await aiSdk(stage, peers.node), langGraph: await langGraph(stage, peers.node) };
  await interleave(stage, { ...ours, ...theirs }, { rounds: 1, turns: TURNS / 2 });
  const turn = await interleave(stage, { ...ours, ...theirs }, { rounds: 4, turns: TURNS });
  for (const contestant of Object.values(theirs)) await contestant.stop();

  step(`${CROWD.runs} runs at once`);
  const crowd = { ...CROWD, ...(await interleave(stage, ours, CROWD)) };
  for (const contestant of Object.values(ours)) await contestant.stop();

  step('Runs that wait for approval');
  const wait = await waiting(stage, { runs: 1000, seconds: 15 });
  await stage.close();

  step('Kill to next turn');
  const kill = await secondsToNextTurn({ rounds: 1, kinds: ['in a tool', 'in a model call', 'between them'] });
  step('Done');
  return { model: 'scripted', machine, peers: peers.versions, seconds: seconds(), turn, crowd, wait, start, kill };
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
