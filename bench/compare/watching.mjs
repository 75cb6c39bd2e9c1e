// What a slow turn costs, and what watchers add to it through the HTTP server.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { memoryOf } from '../endurance/support.mjs';
import { median } from '../median.mjs';
import { actionsDuring } from './actions.mjs';
import { aiSdk, perdure } from './contestants.mjs';
import { served } from './http-server.mjs';
import { SLOW, taskFor } from './workload.mjs';

/** The count runs from the start of the second reply to the start of the last, so it has only whole turns. */
const SLOW_TURNS = 4;

const watchAll = (server, id, watchers) => Promise.all(Array.from({ length: watchers }, () => server.watch(id)));

async function untilTurn(stage, id, turn) {
  while ((await stage.mock.ask(id)) < turn) await sleep(20);
}

/** Once the runs have ended. Each watcher must have had every piece of text. */
async function latencyOf(streams, turns) {
  const each = await Promise.all(streams.map(({ delays }) => delays));
  for (const delays of each) assert.equal(delays.length, turns * SLOW.pieces, 'A watcher missed some text.');
  const sorted = each.flat().sort((a, b) => a - b);
  return { medianMs: median(sorted), p99Ms: sorted[Math.floor(0.99 * sorted.length)] };
}

async function slowTurn(stage, contestant, id, watchers = 0) {
  const ended = contestant.guard(contestant.run(id, SLOW_TURNS, SLOW.ms));
  await contestant.guard(untilTurn(stage, id, 1));
  const streams = await watchAll(contestant, id, watchers);
  await contestant.guard(untilTurn(stage, id, 2));
  const actions = await actionsDuring(stage, () => contestant.guard(untilTurn(stage, id, SLOW_TURNS)));
  const { events } = await contestant.inspect(id, SLOW_TURNS, await ended);
  const latency = watchers ? await latencyOf(streams, SLOW_TURNS) : {};
  await contestant.stop();
  return { actions: actions / (SLOW_TURNS - 2), events, ...latency };
}

/** Actions a turn, events a run and the delay of live text: with no watcher, and with `watchers` on each side channel. */
export async function slowTurns(stage, { watchers, node }) {
  return {
    watchers,
    perdure: await slowTurn(stage, await perdure(stage), 'unwatched'),
    oneProcess: await slowTurn(stage, await served(stage, 'one'), 'one', watchers),
    redis: await slowTurn(stage, await served(stage, 'two', { redis: true }), 'two', watchers),
    aiSdk: await slowTurn(stage, await aiSdk(stage, node), 'ai-sdk'),
  };
}

/** The actions that watchers cause while their run waits for approval. */
export async function idleWatchers(stage, { watchers, seconds }) {
  const server = await served(stage, 'idle');
  const run = await server.client.start('asker', { id: 'idle', task: taskFor('idle', 2) });
  while (!(await run.waits()).length) await server.guard(sleep(100));
  const streams = await watchAll(server, run.id, watchers);
  // They first read what has happened so far.
  await sleep(3000);
  const actions = await actionsDuring(stage, () => sleep(seconds * 1000));
  await run.approve((await run.waits())[0].id);
  await Promise.all(streams.map(({ delays }) => delays));
  await server.stop();
  return { watchers, seconds, actions };
}

/**
 * A server that streams many runs, each to several watchers, from a worker in another process. The runs wait for
 * approval until every stream is open, and then all write a slow reply together.
 */
export async function openStreams(stage, { runs, watchers }) {
  const server = await served(stage, 'streams', { redis: true });
  const ids = Array.from({ length: runs }, (_, index) => `streams-${index}`);
  const streams = [];
  for (const id of ids) {
    await server.client.start('asker', { id, task: taskFor(id, 2, SLOW.ms) });
    streams.push(...(await watchAll(server, id, watchers)));
  }
  let waits = [];
  for (; waits.length < runs; waits = await server.client.waits()) await server.guard(sleep(500));
  await Promise.all(waits.map(({ run, id }) => server.client.get(run).approve(id)));
  const each = await Promise.all(streams.map(({ delays }) => delays));
  const { peak } = memoryOf(server.serverPid);
  for (const id of ids) await server.inspect(id, 2, await server.client.get(id).result());
  await server.stop();
  for (const delays of each) assert(delays.length >= SLOW.pieces, 'A watcher missed some text.');
  const medianMs = median(each.flatMap((delays) => delays.slice(-SLOW.pieces)));
  return { runs, streams: streams.length, peakMegabytes: peak, medianMs };
}
