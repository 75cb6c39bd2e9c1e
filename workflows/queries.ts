import { defineQuery, setHandler, workflowInfo } from '@temporalio/workflow';
import { takePage } from '../contracts/page';
import type { EventPage, Queries } from '../contracts/queries';
import { noUsage } from '../contracts/run';
import type { RunOutput } from '../contracts/state';
import type { Run } from './run';
import { catalog, forkSnapshot, snapshot } from './snapshot';

/** Answers queries from the first instant, before there is a run. `unopened` is the result when there never was one. */
export function serveQueries(view: { run?: Run; unopened?: RunOutput }): void {
  const queries: Queries = {
    status() {
      const { run, unopened } = view;
      if (!run) return { status: unopened?.status ?? 'running', turns: 0, usage: noUsage() };
      const { turns, usage, limits } = run.state;
      return { status: run.phase, turns, usage, limits };
    },
    approvals: (from = 0) => takePage(view.run?.approvals.list() ?? [], from),
    events: (after = 0) => eventPage(view, after),
    messages: (from = 0) =>
      view.run || view.unopened ? takePage(view.run?.conversation.messages ?? [], from) : undefined,
    catalog: (from = 0) => takePage(view.run ? catalog(view.run) : [], from),
    snapshot({ from, turn } = { from: 0 }) {
      const { run } = view;
      const entries = !run ? [] : turn === undefined ? snapshot(run) : forkSnapshot(run, turn);
      return typeof entries === 'string' ? { refused: entries } : takePage(entries, from);
    },
  };
  for (const [name, handler] of Object.entries(queries)) setHandler(defineQuery<unknown, [unknown]>(name), handler);
}

function eventPage({ run, unopened }: { run?: Run; unopened?: RunOutput }, after: number): EventPage {
  const { runId: execution, runStartTime } = workflowInfo();
  if (!run) {
    if (!unopened) return { events: [], execution, ended: false };
    const { status, reason } = unopened;
    const end = { type: 'end', status, reason, seq: after + 1, at: runStartTime.getTime() } as const;
    return { events: [end], range: { first: end.seq, last: end.seq }, execution, ended: true };
  }
  const last = run.state.seq;
  const first = last - run.events.length + 1;
  return {
    events: takePage(run.events, Math.max(0, after + 1 - first)).items,
    range: { first, last },
    execution,
    previous: run.previous,
    ended: run.phase !== 'running' && run.phase !== 'waiting',
  };
}
